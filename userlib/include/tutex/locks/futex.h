/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: The futex lock
 *
 * The three-state lock from Ulrich Drepper's "Futexes Are Tricky". Unlike a
 * spinlock, it sleeps in the kernel. The third state tells an unlock whether
 * anyone may be asleep, so without contention neither side enters the kernel.
 * Its fault: even the shortest wait pays for a sleep.
 */
#ifndef TUTEX_FUTEX_H
#define TUTEX_FUTEX_H

#include "../base.h"

enum {
	TUTEX_FUTEX_FREE,
	TUTEX_FUTEX_HELD,
	TUTEX_FUTEX_CONTENDED
};

typedef struct {
	uint32_t state;
	uint32_t sharing; /* 0, or the backend of the processes that share it */
} tutex_futex_t;

TUTEX_API int tutex_futex_lock_slow(tutex_futex_t *lock, const struct timespec *deadline,
				    unsigned int flags);
TUTEX_API void tutex_futex_unlock_slow(tutex_futex_t *lock, uint32_t was, uint32_t sharing);

/**
 * tutex_futex_init_shared() - Set up a free futex lock that processes can share
 * @lock: the lock, in a MAP_SHARED mapping
 */
TUTEX_API void tutex_futex_init_shared(tutex_futex_t *lock);

/**
 * tutex_futex_trylock() - Take a futex lock if it is free
 * @lock: the lock
 *
 * Return: true if it took the lock.
 */
static inline bool tutex_futex_trylock(tutex_futex_t *lock)
{
	uint32_t seen = TUTEX_FUTEX_FREE;

	return tutex_cas(&lock->state, &seen, TUTEX_FUTEX_HELD, __ATOMIC_ACQUIRE);
}

/**
 * tutex_futex_timedlock() - Take a futex lock, or give up at a deadline
 * @lock: the lock
 * @deadline: an absolute time, or NULL for none
 * @flags: 0 or TUTEX_REALTIME
 *
 * Return: 0, -ETIMEDOUT, or -EINVAL if it must wait and an argument is malformed.
 */
static inline int tutex_futex_timedlock(tutex_futex_t *lock, const struct timespec *deadline,
					unsigned int flags)
{
	if (tutex_likely(tutex_futex_trylock(lock)))
		return 0;
	return tutex_futex_lock_slow(lock, deadline, flags);
}

/**
 * tutex_futex_lock() - Take a futex lock, and sleep until it is free
 * @lock: the lock
 */
static inline void tutex_futex_lock(tutex_futex_t *lock)
{
	tutex_futex_timedlock(lock, NULL, 0);
}

/**
 * tutex_futex_unlock() - Release a futex lock, and wake a waiter
 * @lock: a lock that is held; if it is not, the program aborts
 */
static inline void tutex_futex_unlock(tutex_futex_t *lock)
{
	uint32_t sharing = lock->sharing; /* read while the lock is still ours */
	uint32_t was = __atomic_exchange_n(&lock->state, TUTEX_FUTEX_FREE, __ATOMIC_RELEASE);

	if (tutex_unlikely(was != TUTEX_FUTEX_HELD))
		tutex_futex_unlock_slow(lock, was, sharing);
}

#endif /* TUTEX_FUTEX_H */
