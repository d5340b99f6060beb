// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A futex lock that keeps a count of its uses. */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex/calls.h>

struct lock {
	atomic_uint held;
	atomic_ulong uses;
};

void lock(struct lock *l)
{
	while (atomic_exchange(&l->held, 1))
		tutex_wait(&l->held, 1, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_fetch_add(&l->uses, 1);
	atomic_store(&l->held, 0);
	tutex_wake(&l->held, 1, 0);
}
