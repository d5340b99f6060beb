/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The semaphore: a count of units, and a queue for those who find none.
 *
 * The queue is in the backend's semaphore table. It is what the mutex needs
 * and the futex lacks: a waiter can choose to stand at the front, and a
 * release can hand its unit straight to the first in line. Used as a lock with
 * plain releases, a semaphore starves its waiters just as the hybrid does.
 *
 * Zeroed memory is a semaphore with no units.
 */
#ifndef TUTEX_SEMA_H
#define TUTEX_SEMA_H

#include "hook.h"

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

/* -EINVAL if @units is over TUTEX_SEMA_MAX. */
TUTEX_API int tutex_sema_init(tutex_sema_t *sema, uint32_t units);
TUTEX_API int tutex_sema_init_shared(tutex_sema_t *sema, uint32_t units);

TUTEX_API int tutex_sema_acquire_slow(tutex_sema_t *sema, const struct timespec *deadline,
				      unsigned int flags);
TUTEX_API int tutex_sema_release_slow(tutex_sema_t *sema, unsigned int flags);

static inline uint32_t tutex_sema_units(const tutex_sema_t *sema)
{
	return (uint32_t)tutex_peek(&sema->both);
}

static inline bool tutex_sema_tryacquire(tutex_sema_t *sema)
{
	uint64_t seen = tutex_peek(&sema->both);

	if (tutex_observed())
		return tutex_observed_try(sema, TUTEX_KIND_SEMA);
	while ((uint32_t)seen) {
		if (tutex_cas(&sema->both, &seen, seen - 1, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

/*
 * 0, -ETIMEDOUT, or -EINVAL if it would have to wait and the deadline is
 * malformed. With TUTEX_LIFO in @flags it queues at the front.
 */
static inline int tutex_sema_timedacquire(tutex_sema_t *sema, const struct timespec *deadline,
					  unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(sema, TUTEX_KIND_SEMA, deadline, flags);
	if (tutex_likely(tutex_sema_tryacquire(sema)))
		return 0;
	return tutex_acquired(sema, tutex_sema_acquire_slow(sema, deadline, flags));
}

static inline void tutex_sema_acquire(tutex_sema_t *sema)
{
	tutex_sema_timedacquire(sema, NULL, 0);
}

/* Add a unit, for whoever gets to it first. -EOVERFLOW past TUTEX_SEMA_MAX. */
static inline int tutex_sema_release(tutex_sema_t *sema)
{
	uint64_t seen = tutex_peek(&sema->both);

	tutex_hook_release(sema, TUTEX_KIND_SEMA);
	/* One comparison asks both: is there no waiter, and is there room? */
	if (tutex_likely(seen < TUTEX_SEMA_MAX &&
			 tutex_cas(&sema->both, &seen, seen + 1, __ATOMIC_RELEASE)))
		return 0;
	tutex_note_release(sema);
	return tutex_sema_release_slow(sema, 0);
}

/* The same, but if somebody is queued, the unit is theirs. */
static inline int tutex_sema_handoff(tutex_sema_t *sema)
{
	tutex_hook_release(sema, TUTEX_KIND_SEMA);
	tutex_note_release(sema);
	return tutex_sema_release_slow(sema, TUTEX_HANDOFF);
}

#endif /* TUTEX_SEMA_H */
