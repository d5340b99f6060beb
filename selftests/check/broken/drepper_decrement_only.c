// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * That mutex, with an unlock that leaves a contended word at 1.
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
		seen = __sync_val_compare_and_swap(&l->word, 0, 2);
	}
}

void unlock(struct lock *l)
{
	if (__sync_fetch_and_sub(&l->word, 1) == 1)
		return;
	syscall(SYS_futex, &l->word, FUTEX_WAKE_PRIVATE, 1);
}
