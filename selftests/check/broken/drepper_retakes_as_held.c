// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The slip that the paper warns of in its second mutex: a woken waiter writes 1, not 2.
 * Verdict: lost-wakeup
 */
#include <linux/futex.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

struct lock {
	int word;
};

void lock(struct lock *l)
{
	int seen = __sync_val_compare_and_swap(&l->word, 0, 1);

	while (seen) {
		if (seen == 2 || __sync_val_compare_and_swap(&l->word, 1, 2))
			syscall(SYS_futex, &l->word, FUTEX_WAIT_PRIVATE, 2, NULL);
		seen = __sync_val_compare_and_swap(&l->word, 0, 1);
	}
}

void unlock(struct lock *l)
{
	if (__sync_fetch_and_sub(&l->word, 1) == 1)
		return;
	__atomic_store_n(&l->word, 0, __ATOMIC_RELEASE);
	syscall(SYS_futex, &l->word, FUTEX_WAKE_PRIVATE, 1);
}
