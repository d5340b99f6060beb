/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a program can tell the lock-order checker, `tutex order`. In a run
 * without it, these calls do nothing. See docs/profiling.md.
 *
 * A task must not wait for a lock while it holds one of higher rank. Rank 0 is
 * no rank, and every lock starts with it. Ranks are kept outside the locks.
 */
#ifndef TUTEX_ORDER_H
#define TUTEX_ORDER_H

#include "hybrid.h"
#include "mutex.h"
#include "rwlock.h"
#include "spin.h"

TUTEX_API void tutex_order_rank(void *lock, enum tutex_kind kind, uint32_t rank);

/*
 * @lock is gone, with its rank and the orders that it was in. The checker sees
 * that for itself when the memory is zeroed, except for a spin lock.
 */
TUTEX_API void tutex_order_forget(const void *lock);

static inline void tutex_spin_set_rank(tutex_spin_t *lock, uint32_t rank)
{
	tutex_order_rank(lock, TUTEX_KIND_SPIN, rank);
}

static inline void tutex_futex_set_rank(tutex_futex_t *lock, uint32_t rank)
{
	tutex_order_rank(lock, TUTEX_KIND_FUTEX, rank);
}

static inline void tutex_hybrid_set_rank(tutex_hybrid_t *lock, uint32_t rank)
{
	tutex_order_rank(lock, TUTEX_KIND_HYBRID, rank);
}

static inline void tutex_mutex_set_rank(tutex_mutex_t *mutex, uint32_t rank)
{
	tutex_order_rank(mutex, TUTEX_KIND_MUTEX, rank);
}

static inline void tutex_rwlock_set_rank(tutex_rwlock_t *lock, uint32_t rank)
{
	tutex_order_rank(lock, TUTEX_KIND_WRLOCK, rank);
}

#endif /* TUTEX_ORDER_H */
