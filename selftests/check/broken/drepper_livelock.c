// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The first mutex of Drepper's "Futexes Are Tricky": each attempt counts the word up.
 * Verdict: livelock
 */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex.h>

struct lock {
	atomic_uint count;
};

void lock(struct lock *l)
{
	unsigned int before;

	while ((before = atomic_fetch_add(&l->count, 1)))
		tutex_wait(&l->count, before + 1, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_store(&l->count, 0);
	tutex_wake(&l->count, 1, 0);
}
