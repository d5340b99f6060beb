// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The loop tests a copy that nothing can change.
 * Verdict: endless-loop
 */
#include <stdatomic.h>

struct lock {
	atomic_int held;
};

void lock(struct lock *l)
{
	volatile int was = atomic_exchange(&l->held, 1);

	while (was)
		;
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
}
