// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A failed compare-and-swap leaves 1 as the value expected.
 * Verdict: two-holders
 */
#include <stdatomic.h>

struct lock {
	atomic_int held;
};

void lock(struct lock *l)
{
	int delay = 1, seen = 0;

	while (!atomic_compare_exchange_weak(&l->held, &seen, 1)) {
		for (volatile int i = 0; i < delay; i++)
			;
		delay *= delay < 16 ? 2 : 1;
	}
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
}
