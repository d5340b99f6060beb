// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each waiter steps forward and back, so that waiters disturb one another. */
#include <sched.h>
#include <stdatomic.h>

struct lock {
	atomic_int wanting;
};

void lock(struct lock *l)
{
	while (atomic_fetch_add(&l->wanting, 1)) {
		atomic_fetch_sub(&l->wanting, 1);
		sched_yield();
	}
}

void unlock(struct lock *l)
{
	atomic_fetch_sub(&l->wanting, 1);
}
