// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * pthread_spinlock_t, spinning as tutex_spin_t does. It has no room to say
 * whose it is, so it keeps glibc's values, and outsiders can share it as it is.
 */
#include <errno.h>
#include <pthread.h>

#include "../../backoff.h"
#include "../glibc.h"

#ifdef __x86_64__
#define FREE 1
#else
#define FREE 0
#endif

INTERPOSE int pthread_spin_trylock(pthread_spinlock_t *lock)
{
	int seen = FREE;

	return tutex_cas(lock, &seen, !FREE, __ATOMIC_ACQUIRE) ? 0 : EBUSY;
}

INTERPOSE int pthread_spin_lock(pthread_spinlock_t *lock)
{
	struct tutex_backoff backoff = { 0 };

	while (tutex_peek(lock) != FREE || pthread_spin_trylock(lock))
		tutex_backoff_pause(&backoff);
	return 0;
}

INTERPOSE int pthread_spin_unlock(pthread_spinlock_t *lock)
{
	__atomic_store_n(lock, FREE, __ATOMIC_RELEASE);
	return 0;
}

INTERPOSE int pthread_spin_init(pthread_spinlock_t *lock, int pshared)
{
	return pthread_spin_unlock(lock);
}
