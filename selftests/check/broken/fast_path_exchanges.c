// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The first attempt writes HELD over CONTENDED, and the slow path may never put it back.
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
	for (int i = 0; i < 2; i++)
		if (atomic_exchange(&l->state, HELD) == FREE)
			return;
	while (atomic_exchange(&l->state, CONTENDED) != FREE)
		tutex_wait(&l->state, CONTENDED, NULL, 0);
}

void unlock(struct lock *l)
{
	if (atomic_exchange(&l->state, FREE) == CONTENDED)
		tutex_wake(&l->state, 1, 0);
}
