// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The wait is given whatever the word holds by then.
 * Verdict: lost-wakeup
 */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex.h>

struct lock {
	atomic_int held;
};

void lock(struct lock *l)
{
	while (atomic_exchange(&l->held, 1))
		tutex_wait(&l->held, atomic_load(&l->held), NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
	tutex_wake(&l->held, 1, 0);
}
