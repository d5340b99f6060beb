/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The hybrid lock: spin briefly, then sleep as the futex lock does.
 *
 * It mends the futex lock's cost for short waits. Its fault: waking takes
 * microseconds and locking takes nanoseconds, so a thread that is already
 * running beats a woken waiter every time, and the waiter can starve.
 */
#ifndef TUTEX_HYBRID_H
#define TUTEX_HYBRID_H

#include "futex.h"

typedef struct {
	tutex_futex_t futex;
} tutex_hybrid_t;

TUTEX_API int tutex_hybrid_lock_slow(tutex_hybrid_t *lock, const struct timespec *deadline,
				     unsigned int flags);

static inline void tutex_hybrid_init_shared(tutex_hybrid_t *lock)
{
	tutex_futex_init_shared(&lock->futex);
}

static inline bool tutex_hybrid_trylock(tutex_hybrid_t *lock)
{
	if (tutex_observed())
		return tutex_observed_try(lock, TUTEX_KIND_HYBRID);
	return tutex_futex_trylock(&lock->futex);
}

/* 0, -ETIMEDOUT, or -EINVAL if it would have to sleep and the deadline is malformed. */
static inline int tutex_hybrid_timedlock(tutex_hybrid_t *lock, const struct timespec *deadline,
					 unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(lock, TUTEX_KIND_HYBRID, deadline, flags);
	if (tutex_likely(tutex_hybrid_trylock(lock)))
		return 0;
	return tutex_acquired(lock, tutex_hybrid_lock_slow(lock, deadline, flags));
}

static inline void tutex_hybrid_lock(tutex_hybrid_t *lock)
{
	tutex_hybrid_timedlock(lock, NULL, 0);
}

static inline void tutex_hybrid_unlock(tutex_hybrid_t *lock)
{
	tutex_futex_unlock(&lock->futex);
}

#endif /* TUTEX_HYBRID_H */
