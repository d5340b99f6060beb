// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The load of the count can overtake the release.
 * Verdict: lost-wakeup
 */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex.h>

struct lock {
	atomic_int held, waiters;
};

void lock(struct lock *l)
{
	while (atomic_exchange(&l->held, 1)) {
		atomic_fetch_add(&l->waiters, 1);
		tutex_wait(&l->held, 1, NULL, 0);
		atomic_fetch_sub(&l->waiters, 1);
	}
}

void unlock(struct lock *l)
{
	atomic_store_explicit(&l->held, 0, memory_order_release);
	if (atomic_load(&l->waiters))
		tutex_wake(&l->held, 1, 0);
}
