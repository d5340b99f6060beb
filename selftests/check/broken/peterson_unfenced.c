// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Peterson's lock with only acquire and release: a load overtakes a store.
 * Verdict: two-holders
 */
#include <stdatomic.h>

#define CHECK_THREADS 2

int check_thread(void);

struct lock {
	atomic_int wants[2], turn;
};

void lock(struct lock *l)
{
	int me = check_thread(), other = 1 - me;

	atomic_store_explicit(&l->wants[me], 1, memory_order_release);
	atomic_store_explicit(&l->turn, other, memory_order_release);
	while (atomic_load_explicit(&l->wants[other], memory_order_acquire) &&
	       atomic_load_explicit(&l->turn, memory_order_acquire) == other)
		;
}

void unlock(struct lock *l)
{
	atomic_store_explicit(&l->wants[check_thread()], 0, memory_order_release);
}
