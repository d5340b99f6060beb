// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* POSIX semaphores, named or not. */
#include <semaphore.h>

#include "call.h"

/* Units in the low half and waiters in the high half, as in tutex_sema_t and in 64-bit glibc. */
static inline uint64_t sema_state(const sem_t *sem)
{
	uint64_t word = tutex_peek((const unsigned long *)sem);

	return sizeof(long) == 8 ? word : word >> 1 | (word & 1) << 32;
}

static int sema_try(sem_t *sem)
{
	int saved_errno = errno, result = NEXT(sem_trywait)(sem);

	errno = saved_errno;
	return result ? EBUSY : 0;
}

static inline bool sema_must_wait(const sem_t *sem, bool try_failed)
{
	return try_failed || !(uint32_t)sema_state(sem);
}

static inline void sema_acquired(const sem_t *sem, struct tutex_event *call,
				 enum tutex_event_type type)
{
	report(call, type, sema_state(sem));
}

/* The observers leave errno as @forward set it. */
#define ACQUIRE(sem, is_timed, is_valid, forward)                                \
	(OBSERVE_LOCK(sema, sem, CALL(SEMA, sem, .timed = (is_timed)), is_valid, \
		      (forward) ? errno : 0) ?                                   \
		 -1 :                                                            \
		 0)

INTERPOSE int sem_init(sem_t *sem, int pshared, unsigned int value)
{
	report(CALL(SEMA, sem), TUTEX_ON_FORGET, 1);
	return NEXT(sem_init)(sem, pshared, value);
}

INTERPOSE int sem_wait(sem_t *sem)
{
	pthread_testcancel(); /* as glibc does, even if a unit is there */
	return ACQUIRE(sem, false, true, NEXT(sem_wait)(sem));
}

INTERPOSE int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
	bool is_valid = deadline_is_valid(CLOCK_REALTIME, abstime);

	if (is_valid)
		pthread_testcancel();
	return ACQUIRE(sem, true, is_valid, NEXT(sem_timedwait)(sem, abstime));
}

INTERPOSE int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
	return ACQUIRE(sem, true, deadline_is_valid(clock, abstime),
		       NEXT(sem_clockwait)(sem, clock, abstime));
}

INTERPOSE int sem_trywait(sem_t *sem)
{
	return OBSERVE_TRYLOCK(sema, sem, CALL(SEMA, sem), NEXT(sem_trywait)(sem));
}

INTERPOSE int sem_post(sem_t *sem)
{
	struct tutex_event *call = CALL(SEMA, sem);

	report(call, TUTEX_ON_RELEASE, sema_state(sem));
	report_wake(call, !!(sema_state(sem) >> 32));
	return NEXT(sem_post)(sem);
}
