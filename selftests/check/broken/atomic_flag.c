// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The test and the set are each atomic, but not the two together.
 * Verdict: two-holders
 */
#include <stdatomic.h>

struct lock {
	atomic_int held;
};

void lock(struct lock *l)
{
	while (atomic_load(&l->held))
		;
	atomic_store(&l->held, 1);
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
}
