// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Mutexes and condition variables, of POSIX and of C11. */
#include <sys/single_threaded.h>
#include <tutex/locks/futex.h>

#include "call.h"

/* glibc's mutex is the three-state lock of locks/futex.c, unless the kernel reads its word. */
static inline uint64_t mutex_state(const pthread_mutex_t *mutex)
{
	uint32_t word = tutex_peek(&mutex->__data.__lock);

	if (tutex_likely(!(mutex->__data.__kind & KIND_ROBUST_OR_INHERIT)))
		return word & 3; /* a priority ceiling is in the high bits */
	return word & FUTEX_WAITERS ? TUTEX_FUTEX_CONTENDED : !!(word & FUTEX_TID_MASK);
}

/* With one thread, glibc's lock needs no atomic instruction, but its trylock uses one. */
static inline bool mutex_can_try(const pthread_mutex_t *mutex)
{
	return !__libc_single_threaded &&
	       !(mutex->__data.__kind & (KIND_ROBUST_OR_INHERIT | KIND_CEILING));
}

static inline int mutex_try(pthread_mutex_t *mutex)
{
	return NEXT(pthread_mutex_trylock)(mutex);
}

static inline bool mutex_must_wait(const pthread_mutex_t *mutex, bool try_failed)
{
	return (try_failed || mutex_state(mutex)) &&
	       !(mutex_checks_owner(mutex) && mutex_is_mine(mutex));
}

/* Of a recursive mutex, only the outermost lock and unlock are reported. */
static inline bool is_nested(const pthread_mutex_t *mutex)
{
	return tutex_peek(&mutex->__data.__count) > 1;
}

static inline void mutex_acquired(const pthread_mutex_t *mutex, struct tutex_event *call,
				  enum tutex_event_type type)
{
	if (!is_nested(mutex))
		report(call, type, mutex_state(mutex));
}

/* This comes before an unlock. Returns whether that will release the mutex. */
static inline bool report_unlock(const pthread_mutex_t *mutex, struct tutex_event *call)
{
	if (tutex_unlikely(mutex->__data.__kind) &&
	    (mutex_refuses_unlock(mutex) || is_nested(mutex)))
		return false;

	report(call, TUTEX_ON_RELEASE, mutex_state(mutex));
	if (mutex_state(mutex) == TUTEX_FUTEX_CONTENDED)
		report_wake(call, 1);
	return true;
}

#define LOCK(object, is_timed, is_valid, forward)                                         \
	({                                                                                \
		pthread_mutex_t *lock = (pthread_mutex_t *)(object);                      \
		OBSERVE_LOCK(mutex, lock, CALL(PTHREAD_MUTEX, lock, .timed = (is_timed)), \
			     (is_valid) && mutex_can_try(lock), forward);                 \
	})

INTERPOSE int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	return LOCK(mutex, false, true, NEXT(pthread_mutex_lock)(mutex));
}

INTERPOSE int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime)
{
	return LOCK(mutex, true, true, NEXT(pthread_mutex_timedlock)(mutex, abstime));
}

INTERPOSE int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
				      const struct timespec *abstime)
{
	return LOCK(mutex, true, clock_is_valid(clockid),
		    NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime));
}

INTERPOSE int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	return OBSERVE_TRYLOCK(mutex, mutex, CALL(PTHREAD_MUTEX, mutex), mutex_try(mutex));
}

INTERPOSE int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	report_unlock(mutex, CALL(PTHREAD_MUTEX, mutex));
	return NEXT(pthread_mutex_unlock)(mutex);
}

INTERPOSE int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attr)
{
	report(CALL(PTHREAD_MUTEX, mutex), TUTEX_ON_FORGET, 1);
	return NEXT(pthread_mutex_init)(mutex, attr);
}

INTERPOSE int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
	int err = NEXT(pthread_mutex_destroy)(mutex);

	if (!err)
		report(CALL(PTHREAD_MUTEX, mutex), TUTEX_ON_FORGET, 0);
	return err;
}

INTERPOSE int mtx_lock(mtx_t *mutex)
{
	return c11_result(LOCK(mutex, false, true, c11_error(NEXT(mtx_lock)(mutex))));
}

INTERPOSE int mtx_timedlock(mtx_t *mutex, const struct timespec *time_point)
{
	return c11_result(
		LOCK(mutex, true, true, c11_error(NEXT(mtx_timedlock)(mutex, time_point))));
}

INTERPOSE int mtx_trylock(mtx_t *mutex)
{
	return c11_result(OBSERVE_TRYLOCK(mutex, (pthread_mutex_t *)mutex,
					  CALL(PTHREAD_MUTEX, mutex),
					  c11_error(NEXT(mtx_trylock)(mutex))));
}

INTERPOSE int mtx_unlock(mtx_t *mutex)
{
	report_unlock((pthread_mutex_t *)mutex, CALL(PTHREAD_MUTEX, mutex));
	return NEXT(mtx_unlock)(mutex);
}

INTERPOSE int mtx_init(mtx_t *mutex, int type)
{
	report(CALL(PTHREAD_MUTEX, mutex), TUTEX_ON_FORGET, 1);
	return NEXT(mtx_init)(mutex, type);
}

INTERPOSE void mtx_destroy(mtx_t *mutex)
{
	NEXT(mtx_destroy)(mutex);
	report(CALL(PTHREAD_MUTEX, mutex), TUTEX_ON_FORGET, 0);
}

/* Condition variables */

static unsigned int cond_waiters(const void *cond)
{
	return tutex_peek(&((const pthread_cond_t *)cond)->__data.__wrefs) >> 3;
}

static void report_relock(void *argument)
{
	struct tutex_event *call = argument;

	report(call, TUTEX_ON_ACQUIRE, mutex_state(call->object));
}

/* glibc unlocks and relocks the mutex inside the call. It also relocks it on cancellation. */
#define COND_WAIT(cond, mutex, forward)                                           \
	({                                                                        \
		struct tutex_event *relock = CALL(PTHREAD_MUTEX, mutex);          \
		bool unlocks = report_unlock((pthread_mutex_t *)(mutex), relock); \
		struct _pthread_cleanup_buffer cleanup;                           \
		int err;                                                          \
		if (unlocks)                                                      \
			cleanup_push(&cleanup, report_relock, relock);            \
		err = OBSERVE_WAIT(CALL(COND, cond), forward);                    \
		if (unlocks)                                                      \
			cleanup_pop(&cleanup, err != ENOTRECOVERABLE);            \
		err;                                                              \
	})

INTERPOSE int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
	return COND_WAIT(cond, mutex, NEXT(pthread_cond_wait)(cond, mutex));
}

INTERPOSE int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
				     const struct timespec *abstime)
{
	return COND_WAIT(cond, mutex, NEXT(pthread_cond_timedwait)(cond, mutex, abstime));
}

INTERPOSE int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
				     clockid_t clock_id, const struct timespec *abstime)
{
	return COND_WAIT(cond, mutex, NEXT(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

INTERPOSE int pthread_cond_signal(pthread_cond_t *cond)
{
	report_wake(CALL(COND, cond), !!cond_waiters(cond));
	return NEXT(pthread_cond_signal)(cond);
}

INTERPOSE int pthread_cond_broadcast(pthread_cond_t *cond)
{
	report_wake(CALL(COND, cond), cond_waiters(cond));
	return NEXT(pthread_cond_broadcast)(cond);
}

/* These two also keep a program from mixing glibc's two layouts of the variable. */
INTERPOSE int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *attr)
{
	report(CALL(COND, cond), TUTEX_ON_FORGET, 1);
	return NEXT(pthread_cond_init)(cond, attr);
}

INTERPOSE int pthread_cond_destroy(pthread_cond_t *cond)
{
	report(CALL(COND, cond), TUTEX_ON_FORGET, 0);
	return NEXT(pthread_cond_destroy)(cond);
}

INTERPOSE int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	return c11_result(COND_WAIT(cond, mutex, c11_error(NEXT(cnd_wait)(cond, mutex))));
}

INTERPOSE int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time_point)
{
	return c11_result(
		COND_WAIT(cond, mutex, c11_error(NEXT(cnd_timedwait)(cond, mutex, time_point))));
}

INTERPOSE int cnd_signal(cnd_t *cond)
{
	report_wake(CALL(COND, cond), !!cond_waiters(cond));
	return NEXT(cnd_signal)(cond);
}

INTERPOSE int cnd_broadcast(cnd_t *cond)
{
	report_wake(CALL(COND, cond), cond_waiters(cond));
	return NEXT(cnd_broadcast)(cond);
}
