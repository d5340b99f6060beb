// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A spinlock whose word names its owner, for the sake of a debugger. */
#include <stdatomic.h>

int check_thread(void);

struct lock {
	atomic_int owner; /* 0, or the thread's number plus 1 */
};

void lock(struct lock *l)
{
	int me = check_thread() + 1, seen = 0;

	while (!atomic_compare_exchange_weak(&l->owner, &seen, me))
		seen = 0;
}

void unlock(struct lock *l)
{
	atomic_store(&l->owner, 0);
}
