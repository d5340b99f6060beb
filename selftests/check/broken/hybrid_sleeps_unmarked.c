// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A fault that shows only after a hundred spins.
 * Verdict: lost-wakeup
 */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex.h>

enum state {
	FREE,
	HELD,
	CONTENDED
};

struct lock {
	_Atomic enum state state;
};

void lock(struct lock *l)
{
	for (int i = 0; i < 100; i++) {
		enum state seen = FREE;

		if (atomic_compare_exchange_strong(&l->state, &seen, HELD))
			return;
	}
	while (atomic_exchange(&l->state, HELD) != FREE)
		tutex_wait(&l->state, HELD, NULL, 0);
}

void unlock(struct lock *l)
{
	if (atomic_exchange(&l->state, FREE) == CONTENDED)
		tutex_wake(&l->state, 1, 0);
}
