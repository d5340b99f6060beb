/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The mutex: a state word and a semaphore, after Go's sync.Mutex.
 *
 * Normally a running thread may barge in ahead of the sleepers, which is what
 * makes a lock fast. But once a waiter has been losing for too long, it is
 * starving, and the next unlock hands it the mutex without ever freeing it.
 * That mends the starvation of the rungs below. What is left: a wait still
 * costs a thread switch.
 *
 * It is not recursive. Any thread may unlock it; unlocking it when it is not
 * locked aborts.
 */
#ifndef TUTEX_MUTEX_H
#define TUTEX_MUTEX_H

#include "hook.h"

/* The halves are changed together, so that one step can free the mutex and call up a waiter. */
typedef union {
	uint64_t both __attribute__((aligned(8)));
	struct {
		uint32_t state;
		uint32_t sema;
	} half;
} tutex_mutex_t;

#define TUTEX_MUTEX_LOCKED 0x00000001ULL
#define TUTEX_MUTEX_WOKEN 0x00000002ULL /* a waiter is up and trying, so wake no other */
#define TUTEX_MUTEX_STARVING 0x00000004ULL /* the first waiter asks for a handoff */
#define TUTEX_MUTEX_HANDED 0x00000008ULL /* the mutex is on its way to that waiter */
#define TUTEX_MUTEX_SHARING 0x00000030ULL /* 0, or the backend of the processes that share it */
#define TUTEX_MUTEX_GENERATION 0x000003c0ULL /* tells a child of fork() whose waiters these are */
#define TUTEX_MUTEX_WAITERS 0x7ffffc00ULL /* how many sleep, or are about to */

TUTEX_API void tutex_mutex_init_shared(tutex_mutex_t *mutex);
TUTEX_API int tutex_mutex_lock_slow(tutex_mutex_t *mutex, const struct timespec *deadline,
				    unsigned int flags);
TUTEX_API void tutex_mutex_unlock_slow(tutex_mutex_t *mutex);

/* One bit-test-and-set, however many wait. */
static inline bool tutex_mutex_trylock(tutex_mutex_t *mutex)
{
	if (tutex_observed())
		return tutex_observed_try(mutex, TUTEX_KIND_MUTEX);
	return !(__atomic_fetch_or(&mutex->both, TUTEX_MUTEX_LOCKED, __ATOMIC_ACQUIRE) &
		 TUTEX_MUTEX_LOCKED);
}

/* 0, -ETIMEDOUT, or -EINVAL if it would have to wait and the deadline is malformed. */
static inline int tutex_mutex_timedlock(tutex_mutex_t *mutex, const struct timespec *deadline,
					unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(mutex, TUTEX_KIND_MUTEX, deadline, flags);
	if (tutex_likely(tutex_mutex_trylock(mutex)))
		return 0;
	return tutex_acquired(mutex, tutex_mutex_lock_slow(mutex, deadline, flags));
}

static inline void tutex_mutex_lock(tutex_mutex_t *mutex)
{
	tutex_mutex_timedlock(mutex, NULL, 0);
}

/* Must an unlock from @state see to a waiter? */
static inline bool tutex_mutex_needs_wake(uint64_t state)
{
	return (state & TUTEX_MUTEX_WAITERS) && !(state & TUTEX_MUTEX_WOKEN);
}

static inline void tutex_mutex_unlock(tutex_mutex_t *mutex)
{
	/* Expect a mutex that has an owner. If it has none, the slow path will say so. */
	uint64_t seen = (tutex_peek(&mutex->both) | TUTEX_MUTEX_LOCKED) & ~TUTEX_MUTEX_HANDED;

	tutex_hook_release(mutex, TUTEX_KIND_MUTEX);
	if (tutex_likely(
		    !tutex_mutex_needs_wake(seen) &&
		    tutex_cas(&mutex->both, &seen, seen - TUTEX_MUTEX_LOCKED, __ATOMIC_RELEASE)))
		return;
	tutex_note_release(mutex);
	tutex_mutex_unlock_slow(mutex);
}

#endif /* TUTEX_MUTEX_H */
