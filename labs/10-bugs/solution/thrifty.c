// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A futex lock with three states, which stays out of the kernel when it can. */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex/calls.h>

enum {
	FREE,
	HELD,
	CONTENDED
};

struct lock {
	atomic_uint state;
};

void lock(struct lock *l)
{
	unsigned int seen = FREE;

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
