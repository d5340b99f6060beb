/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: The semaphore
 *
 * A count of units, and a queue for those who find none. Zeroed memory is a
 * semaphore with no units.
 *
 * The queue is in the backend's semaphore table. It has what the mutex needs
 * and the futex lacks: a waiter can queue at the front, and a release can hand
 * its unit directly to the first waiter. Used as a lock with plain releases, a
 * semaphore starves its waiters just as the hybrid lock does.
 */
#ifndef TUTEX_SEMA_H
#define TUTEX_SEMA_H

#include "../base.h"

typedef struct {
	/* One word, so that a release adds its unit and learns of waiters in one step. */
	union {
		uint64_t both __attribute__((aligned(8)));
		struct {
			uint32_t units;
			uint32_t waiters;
		} half;
	};
	uint32_t sharing; /* 0, or the backend of the processes that share it */
} tutex_sema_t;

TUTEX_API int tutex_sema_acquire_slow(tutex_sema_t *sema, const struct timespec *deadline,
				      unsigned int flags);
TUTEX_API int tutex_sema_release_slow(tutex_sema_t *sema, unsigned int flags);

/**
 * tutex_sema_init() - Set up a semaphore
 * @sema: the semaphore
 * @units: how many units it starts with
 *
 * Return: 0, or -EINVAL if @units is over TUTEX_SEMA_MAX.
 */
TUTEX_API int tutex_sema_init(tutex_sema_t *sema, uint32_t units);

/**
 * tutex_sema_init_shared() - Set up a semaphore that processes can share
 * @sema: the semaphore, in a MAP_SHARED mapping
 * @units: how many units it starts with
 *
 * Return: 0, or -EINVAL if @units is over TUTEX_SEMA_MAX.
 */
TUTEX_API int tutex_sema_init_shared(tutex_sema_t *sema, uint32_t units);

/**
 * tutex_sema_units() - Read a semaphore's count
 * @sema: the semaphore
 *
 * Return: the number of units, which may have changed already.
 */
static inline uint32_t tutex_sema_units(const tutex_sema_t *sema)
{
	return (uint32_t)tutex_peek(&sema->both);
}

/**
 * tutex_sema_tryacquire() - Take a unit if there is one
 * @sema: the semaphore
 *
 * Return: true if it took one.
 */
static inline bool tutex_sema_tryacquire(tutex_sema_t *sema)
{
	uint64_t seen = tutex_peek(&sema->both);

	while ((uint32_t)seen) {
		if (tutex_cas(&sema->both, &seen, seen - 1, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

/**
 * tutex_sema_timedacquire() - Take a unit, or give up at a deadline
 * @sema: the semaphore
 * @deadline: an absolute time, or NULL for none
 * @flags: any of TUTEX_REALTIME, and TUTEX_LIFO to queue at the front
 *
 * Return: 0, -ETIMEDOUT, or -EINVAL if it must wait and an argument is malformed.
 */
static inline int tutex_sema_timedacquire(tutex_sema_t *sema, const struct timespec *deadline,
					  unsigned int flags)
{
	if (tutex_likely(tutex_sema_tryacquire(sema)))
		return 0;
	return tutex_sema_acquire_slow(sema, deadline, flags);
}

/**
 * tutex_sema_acquire() - Take a unit, and wait until there is one
 * @sema: the semaphore
 */
static inline void tutex_sema_acquire(tutex_sema_t *sema)
{
	tutex_sema_timedacquire(sema, NULL, 0);
}

/**
 * tutex_sema_release() - Add a unit, for whoever reaches it first
 * @sema: the semaphore
 *
 * Return: 0, or -EOVERFLOW if it has TUTEX_SEMA_MAX units.
 */
static inline int tutex_sema_release(tutex_sema_t *sema)
{
	uint64_t seen = tutex_peek(&sema->both);

	/* One comparison asks two things: is there no waiter, and is there room for a unit? */
	if (tutex_likely(seen < TUTEX_SEMA_MAX &&
			 tutex_cas(&sema->both, &seen, seen + 1, __ATOMIC_RELEASE)))
		return 0;
	return tutex_sema_release_slow(sema, 0);
}

/**
 * tutex_sema_handoff() - Give a unit to the first waiter, or add it if none waits
 * @sema: the semaphore
 *
 * Return: 0, or -EOVERFLOW if it has TUTEX_SEMA_MAX units.
 */
static inline int tutex_sema_handoff(tutex_sema_t *sema)
{
	return tutex_sema_release_slow(sema, TUTEX_HANDOFF);
}

#endif /* TUTEX_SEMA_H */
