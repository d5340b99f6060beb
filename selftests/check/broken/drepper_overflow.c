// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * That mutex's other fault: the count wraps to 0. Here it has 2 bits, not 32.
 * Verdict: two-holders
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

	while ((before = atomic_fetch_add(&l->count, 1) % 4))
		tutex_wait(&l->count, before + 1, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_store(&l->count, 0);
	tutex_wake(&l->count, 1, 0);
}
