/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The spinlock: compare-and-swap in a loop.
 *
 * It mends the plain flag by making "test, then set" one atomic step, with
 * ordering that keeps the critical section inside. Its fault: a waiter burns
 * CPU, for a whole time slice if the owner is not running.
 *
 * It never enters the kernel, so it works in shared memory as it is.
 */
#ifndef TUTEX_SPIN_H
#define TUTEX_SPIN_H

#include "hook.h"

typedef struct {
	uint32_t locked;
} tutex_spin_t;

TUTEX_API int tutex_spin_lock_slow(tutex_spin_t *lock, const struct timespec *deadline,
				   unsigned int flags);

static inline bool tutex_spin_trylock(tutex_spin_t *lock)
{
	uint32_t unlocked = 0;

	if (tutex_observed())
		return tutex_observed_try(lock, TUTEX_KIND_SPIN);
	return tutex_cas(&lock->locked, &unlocked, 1, __ATOMIC_ACQUIRE);
}

/* 0, -ETIMEDOUT, or -EINVAL if it would have to wait and the deadline is malformed. */
static inline int tutex_spin_timedlock(tutex_spin_t *lock, const struct timespec *deadline,
				       unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(lock, TUTEX_KIND_SPIN, deadline, flags);
	if (tutex_likely(tutex_spin_trylock(lock)))
		return 0;
	return tutex_acquired(lock, tutex_spin_lock_slow(lock, deadline, flags));
}

static inline void tutex_spin_lock(tutex_spin_t *lock)
{
	tutex_spin_timedlock(lock, NULL, 0);
}

static inline void tutex_spin_unlock(tutex_spin_t *lock)
{
	tutex_hook_release(lock, TUTEX_KIND_SPIN);
	__atomic_store_n(&lock->locked, 0, __ATOMIC_RELEASE);
}

#endif /* TUTEX_SPIN_H */
