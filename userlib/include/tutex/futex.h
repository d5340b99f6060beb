/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The three-state futex lock, from Ulrich Drepper's "Futexes Are Tricky".
 *
 * It mends the spinlock by sleeping in the kernel. The third state tells an
 * unlock whether anyone may be asleep, so without contention neither side
 * enters the kernel. Its fault: even the shortest wait pays for a sleep.
 */
#ifndef TUTEX_FUTEX_H
#define TUTEX_FUTEX_H

#include "hook.h"

enum {
	TUTEX_FUTEX_FREE,
	TUTEX_FUTEX_HELD,
	TUTEX_FUTEX_CONTENDED
};

typedef struct {
	uint32_t state;
	uint32_t sharing; /* 0, or the backend of the processes that share it */
} tutex_futex_t;

TUTEX_API void tutex_futex_init_shared(tutex_futex_t *lock);
TUTEX_API int tutex_futex_lock_slow(tutex_futex_t *lock, const struct timespec *deadline,
				    unsigned int flags);
TUTEX_API void tutex_futex_unlock_slow(tutex_futex_t *lock, uint32_t was, uint32_t sharing);

static inline bool tutex_futex_trylock(tutex_futex_t *lock)
{
	uint32_t seen = TUTEX_FUTEX_FREE;

	if (tutex_observed())
		return tutex_observed_try(lock, TUTEX_KIND_FUTEX);
	return tutex_cas(&lock->state, &seen, TUTEX_FUTEX_HELD, __ATOMIC_ACQUIRE);
}

/* 0, -ETIMEDOUT, or -EINVAL if it would have to wait and the deadline is malformed. */
static inline int tutex_futex_timedlock(tutex_futex_t *lock, const struct timespec *deadline,
					unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(lock, TUTEX_KIND_FUTEX, deadline, flags);
	if (tutex_likely(tutex_futex_trylock(lock)))
		return 0;
	return tutex_acquired(lock, tutex_futex_lock_slow(lock, deadline, flags));
}

static inline void tutex_futex_lock(tutex_futex_t *lock)
{
	tutex_futex_timedlock(lock, NULL, 0);
}

static inline void tutex_futex_unlock(tutex_futex_t *lock)
{
	uint32_t sharing = lock->sharing; /* read while the lock is still ours */
	uint32_t was;

	tutex_hook_release(lock, TUTEX_KIND_FUTEX);
	was = __atomic_exchange_n(&lock->state, TUTEX_FUTEX_FREE, __ATOMIC_RELEASE);
	if (tutex_unlikely(was != TUTEX_FUTEX_HELD))
		tutex_futex_unlock_slow(lock, was, sharing);
}

#endif /* TUTEX_FUTEX_H */
