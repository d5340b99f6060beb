// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * pthread_spinlock_t, spinning as tutex_spin_t does. It has no room to say
 * whose it is, so it keeps glibc's values, and outsiders can share it as it is.
 */
#include <errno.h>
#include <pthread.h>

#include "../../locks/backoff.h"
#include "../../backend/tracepoint.h"
#include "../glibc.h"
#include "posix.h"

#ifdef __x86_64__
#define FREE 1
#else
#define FREE 0
#endif

static bool take(pthread_spinlock_t *lock)
{
	int seen = FREE;

	return tutex_cas(lock, &seen, !FREE, __ATOMIC_ACQUIRE);
}

INTERPOSE int pthread_spin_trylock(pthread_spinlock_t *lock)
{
	if (!take(lock))
		return EBUSY;
	tutex_trace(TUTEX_ON_TRY, SPIN, (const void *)lock, 1);
	return 0;
}

INTERPOSE int pthread_spin_lock(pthread_spinlock_t *lock)
{
	struct tutex_backoff backoff = { 0 };

	while (tutex_peek(lock) != FREE || !take(lock)) {
		if (!backoff.round)
			tutex_trace(TUTEX_ON_CONTEND, SPIN, (const void *)lock, 1);
		AS_THREAD(tutex_backoff_pause(&backoff));
	}
	tutex_trace(TUTEX_ON_ACQUIRE, SPIN, (const void *)lock, 1);
	return 0;
}

INTERPOSE int pthread_spin_unlock(pthread_spinlock_t *lock)
{
	tutex_trace(TUTEX_ON_RELEASE, SPIN, (const void *)lock, 1);
	__atomic_store_n(lock, FREE, __ATOMIC_RELEASE);
	return 0;
}

INTERPOSE int pthread_spin_init(pthread_spinlock_t *lock, int pshared)
{
	tutex_trace(TUTEX_ON_FORGET, SPIN, (const void *)lock, 0);
	*lock = FREE;
	return 0;
}
