// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A waiter takes its waking for the lock.
 * Verdict: two-holders
 */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex.h>

struct lock {
	atomic_int held;
};

void lock(struct lock *l)
{
	if (atomic_exchange(&l->held, 1))
		tutex_wait(&l->held, 1, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
	tutex_wake(&l->held, 1, 0);
}
