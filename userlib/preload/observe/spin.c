// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* POSIX spinlocks. */
#include "call.h"

#if defined(__x86_64__) || defined(__i386__)
#define FREE 1
#else
#define FREE 0
#endif

#define spin_try NEXT(pthread_spin_trylock)
#define spin_state(lock) (tutex_peek(lock) != FREE)
#define spin_must_wait(lock, try_failed) ((try_failed) || spin_state(lock))
#define spin_acquired(lock, call, type) ((void)(lock), report(call, type, 1))

INTERPOSE int pthread_spin_lock(pthread_spinlock_t *lock)
{
	return OBSERVE_LOCK(spin, lock, CALL(SPIN, lock), true, NEXT(pthread_spin_lock)(lock));
}

INTERPOSE int pthread_spin_trylock(pthread_spinlock_t *lock)
{
	return OBSERVE_TRYLOCK(spin, lock, CALL(SPIN, lock), spin_try(lock));
}

INTERPOSE int pthread_spin_unlock(pthread_spinlock_t *lock)
{
	report(CALL(SPIN, lock), TUTEX_ON_RELEASE, 1);
	return NEXT(pthread_spin_unlock)(lock);
}

INTERPOSE int pthread_spin_init(pthread_spinlock_t *lock, int pshared)
{
	report(CALL(SPIN, lock), TUTEX_ON_FORGET, 1);
	return NEXT(pthread_spin_init)(lock, pshared);
}
