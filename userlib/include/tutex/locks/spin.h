/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: The spinlock
 *
 * Compare-and-swap in a loop. It fixes the plain flag by making "test, then
 * set" one atomic step. Acquire and release ordering keep the critical section
 * between the lock and the unlock. Its fault: a waiter wastes CPU time, a whole
 * time slice of it if the owner is not running.
 *
 * It never enters the kernel, so it works in shared memory as it is.
 */
#ifndef TUTEX_SPIN_H
#define TUTEX_SPIN_H

#include "../base.h"

typedef struct {
	uint32_t locked;
} tutex_spin_t;

TUTEX_API int tutex_spin_lock_slow(tutex_spin_t *lock, const struct timespec *deadline,
				   unsigned int flags);

/**
 * tutex_spin_trylock() - Take a spinlock if it is free
 * @lock: the lock
 *
 * Return: true if it took the lock.
 */
static inline bool tutex_spin_trylock(tutex_spin_t *lock)
{
	uint32_t unlocked = 0;

	return tutex_cas(&lock->locked, &unlocked, 1, __ATOMIC_ACQUIRE);
}

/**
 * tutex_spin_timedlock() - Take a spinlock, or give up at a deadline
 * @lock: the lock
 * @deadline: an absolute time, or NULL for none
 * @flags: 0 or TUTEX_REALTIME
 *
 * Return: 0, -ETIMEDOUT, or -EINVAL if it must wait and an argument is malformed.
 */
static inline int tutex_spin_timedlock(tutex_spin_t *lock, const struct timespec *deadline,
				       unsigned int flags)
{
	if (tutex_likely(tutex_spin_trylock(lock)))
		return 0;
	return tutex_spin_lock_slow(lock, deadline, flags);
}

/**
 * tutex_spin_lock() - Take a spinlock, and spin until it is free
 * @lock: the lock
 */
static inline void tutex_spin_lock(tutex_spin_t *lock)
{
	tutex_spin_timedlock(lock, NULL, 0);
}

/**
 * tutex_spin_unlock() - Release a spinlock
 * @lock: a lock that is held
 */
static inline void tutex_spin_unlock(tutex_spin_t *lock)
{
	__atomic_store_n(&lock->locked, 0, __ATOMIC_RELEASE);
}

#endif /* TUTEX_SPIN_H */
