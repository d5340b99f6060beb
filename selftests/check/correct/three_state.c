// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The third mutex of Drepper's "Futexes Are Tricky". */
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
	enum state seen = FREE;

	if (atomic_compare_exchange_strong(&l->state, &seen, HELD))
		return;
	while (atomic_exchange(&l->state, CONTENDED) != FREE)
		tutex_wait(&l->state, CONTENDED, NULL, 0);
}

void unlock(struct lock *l)
{
	if (atomic_exchange(&l->state, FREE) == CONTENDED)
		tutex_wake(&l->state, 1, 0);
}
