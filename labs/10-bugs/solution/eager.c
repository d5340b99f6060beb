// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A futex lock with two states. Every unlock pays for a wake. */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex/calls.h>

struct lock {
	atomic_uint held;
};

void lock(struct lock *l)
{
	while (atomic_exchange_explicit(&l->held, 1, memory_order_acquire))
		tutex_wait(&l->held, 1, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_store_explicit(&l->held, 0, memory_order_release);
	tutex_wake(&l->held, 1, 0);
}
