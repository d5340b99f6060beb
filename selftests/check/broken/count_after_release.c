// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Right, until the next owner frees the lock.
 * Verdict: use-after-release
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
	atomic_store(&l->held, 0);
	if (atomic_load(&l->waiters))
		tutex_wake(&l->held, 1, 0);
}
