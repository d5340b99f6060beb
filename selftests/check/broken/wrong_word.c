// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The wake goes to another word.
 * Verdict: lost-wakeup
 */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex.h>

struct lock {
	atomic_int held, queue;
};

void lock(struct lock *l)
{
	while (atomic_exchange(&l->held, 1))
		tutex_wait(&l->held, 1, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
	tutex_wake(&l->queue, 1, 0);
}
