/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: The mutex
 *
 * A state word and a semaphore, after Go's sync.Mutex. It fixes starvation: a
 * waiter that keeps losing to running threads is handed the mutex directly. Its
 * fault: a wait still costs a thread switch. It is not recursive, and any
 * thread may unlock it. locks/mutex.c explains the design.
 */
#ifndef TUTEX_MUTEX_H
#define TUTEX_MUTEX_H

#include "../base.h"

/* One atomic step can change both halves: free the mutex, and add a unit to the semaphore. */
typedef union {
	uint64_t both __attribute__((aligned(8)));
	struct {
		uint32_t state;
		uint32_t sema;
	} half;
} tutex_mutex_t;

#define TUTEX_MUTEX_LOCKED 0x00000001ULL
#define TUTEX_MUTEX_WOKEN 0x00000002ULL /* one waiter is awake and trying, so wake no other */
#define TUTEX_MUTEX_STARVING 0x00000004ULL /* the first waiter asks for a handoff */
#define TUTEX_MUTEX_HANDED 0x00000008ULL /* a handoff has begun, and is not yet accepted */
#define TUTEX_MUTEX_SHARING 0x00000030ULL /* 0, or the backend of the processes that share it */
#define TUTEX_MUTEX_GENERATION 0x000003c0ULL /* tells a child of fork() whose waiters these are */
#define TUTEX_MUTEX_WAITERS 0x7ffffc00ULL /* how many sleep, or are about to */

TUTEX_API int tutex_mutex_lock_slow(tutex_mutex_t *mutex, const struct timespec *deadline,
				    unsigned int flags);
TUTEX_API void tutex_mutex_unlock_slow(tutex_mutex_t *mutex);

/**
 * tutex_mutex_init_shared() - Set up a free mutex that processes can share
 * @mutex: the mutex, in a MAP_SHARED mapping
 */
TUTEX_API void tutex_mutex_init_shared(tutex_mutex_t *mutex);

/**
 * tutex_mutex_trylock() - Take a mutex if it is free, even if others wait
 * @mutex: the mutex
 *
 * Return: true if it took the mutex.
 */
static inline bool tutex_mutex_trylock(tutex_mutex_t *mutex)
{
	return !(__atomic_fetch_or(&mutex->both, TUTEX_MUTEX_LOCKED, __ATOMIC_ACQUIRE) &
		 TUTEX_MUTEX_LOCKED);
}

/**
 * tutex_mutex_timedlock() - Take a mutex, or give up at a deadline
 * @mutex: the mutex
 * @deadline: an absolute time, or NULL for none
 * @flags: 0 or TUTEX_REALTIME
 *
 * Return: 0, -ETIMEDOUT, or -EINVAL if it must wait and an argument is malformed.
 */
static inline int tutex_mutex_timedlock(tutex_mutex_t *mutex, const struct timespec *deadline,
					unsigned int flags)
{
	if (tutex_likely(tutex_mutex_trylock(mutex)))
		return 0;
	return tutex_mutex_lock_slow(mutex, deadline, flags);
}

/**
 * tutex_mutex_lock() - Take a mutex, and wait until that is possible
 * @mutex: the mutex
 */
static inline void tutex_mutex_lock(tutex_mutex_t *mutex)
{
	tutex_mutex_timedlock(mutex, NULL, 0);
}

/* Must an unlock from @state wake a waiter? */
static inline bool tutex_mutex_needs_wake(uint64_t state)
{
	return (state & TUTEX_MUTEX_WAITERS) && !(state & TUTEX_MUTEX_WOKEN);
}

/**
 * tutex_mutex_unlock() - Release a mutex, or hand it to a starving waiter
 * @mutex: a mutex that is held; if it is not, the program aborts
 */
static inline void tutex_mutex_unlock(tutex_mutex_t *mutex)
{
	/* Assume that it is locked. If not, the swap fails and the slow path reports that. */
	uint64_t seen = (tutex_peek(&mutex->both) | TUTEX_MUTEX_LOCKED) & ~TUTEX_MUTEX_HANDED;

	if (tutex_unlikely(
		    tutex_mutex_needs_wake(seen) ||
		    !tutex_cas(&mutex->both, &seen, seen - TUTEX_MUTEX_LOCKED, __ATOMIC_RELEASE)))
		tutex_mutex_unlock_slow(mutex);
}

#endif /* TUTEX_MUTEX_H */
