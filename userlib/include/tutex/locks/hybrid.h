/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: The hybrid lock
 *
 * Spin briefly, then sleep as the futex lock does. That fixes the futex lock's
 * cost for short waits. Its fault: waking takes microseconds and locking takes
 * nanoseconds. So a running thread beats a woken waiter every time, and the
 * waiter can starve.
 */
#ifndef TUTEX_HYBRID_H
#define TUTEX_HYBRID_H

#include "futex.h"

typedef struct {
	tutex_futex_t futex;
} tutex_hybrid_t;

TUTEX_API int tutex_hybrid_lock_slow(tutex_hybrid_t *lock, const struct timespec *deadline,
				     unsigned int flags);

/**
 * tutex_hybrid_init_shared() - Set up a free hybrid lock that processes can share
 * @lock: the lock, in a MAP_SHARED mapping
 */
static inline void tutex_hybrid_init_shared(tutex_hybrid_t *lock)
{
	tutex_futex_init_shared(&lock->futex);
}

/**
 * tutex_hybrid_trylock() - Take a hybrid lock if it is free
 * @lock: the lock
 *
 * Return: true if it took the lock.
 */
static inline bool tutex_hybrid_trylock(tutex_hybrid_t *lock)
{
	return tutex_futex_trylock(&lock->futex);
}

/**
 * tutex_hybrid_timedlock() - Take a hybrid lock, or give up at a deadline
 * @lock: the lock
 * @deadline: an absolute time, or NULL for none
 * @flags: 0 or TUTEX_REALTIME
 *
 * Return: 0, -ETIMEDOUT, or -EINVAL if it must sleep and an argument is malformed.
 */
static inline int tutex_hybrid_timedlock(tutex_hybrid_t *lock, const struct timespec *deadline,
					 unsigned int flags)
{
	if (tutex_likely(tutex_hybrid_trylock(lock)))
		return 0;
	return tutex_hybrid_lock_slow(lock, deadline, flags);
}

/**
 * tutex_hybrid_lock() - Take a hybrid lock: spin, then sleep until it is free
 * @lock: the lock
 */
static inline void tutex_hybrid_lock(tutex_hybrid_t *lock)
{
	tutex_hybrid_timedlock(lock, NULL, 0);
}

/**
 * tutex_hybrid_unlock() - Release a hybrid lock, and wake a waiter
 * @lock: a lock that is held; if it is not, the program aborts
 */
static inline void tutex_hybrid_unlock(tutex_hybrid_t *lock)
{
	tutex_futex_unlock(&lock->futex);
}

#endif /* TUTEX_HYBRID_H */
