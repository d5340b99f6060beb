// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reader-writer locks. Their state is reported in the form of tutex_rwlock_t's. */
#include <tutex/locks/rwlock.h>

#include "call.h"

/* In glibc's __readers. Above these bits it counts the readers, including those that wait. */
#define WRITE_PHASE 1U
#define HAS_WRITER 2U /* it owns the lock in a write phase, and waits otherwise */
#define WRITER_SLEEPS 2U /* in __writers_futex */

_Static_assert(offsetof(pthread_rwlock_t, __data.__pad3) == offsetof(tutex_rwlock_t, sharing),
	       "the lock-order checker sets TUTEX_SEEN there");

static inline uint64_t rwlock_state(const pthread_rwlock_t *rwlock)
{
	uint32_t word = tutex_peek(&rwlock->__data.__readers);

	if (word & WRITE_PHASE)
		return word & HAS_WRITER ? TUTEX_RWLOCK_WRITER : 0;
	return (word & TUTEX_RWLOCK_READERS) | (word & HAS_WRITER ? TUTEX_RWLOCK_CLAIMED : 0);
}

static inline void rwlock_acquired(const pthread_rwlock_t *rwlock, struct tutex_event *call,
				   enum tutex_event_type type)
{
	report(call, type, rwlock_state(rwlock));
}

static inline bool prefers_readers(const pthread_rwlock_t *rwlock)
{
	return rwlock->__data.__flags != PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

/* Then any lock call fails at once, with EDEADLK. */
static bool is_my_write_lock(const pthread_rwlock_t *rwlock)
{
	return tutex_peek(&rwlock->__data.__cur_writer) == thread_id();
}

static bool reader_must_wait(const pthread_rwlock_t *rwlock, bool try_failed)
{
	uint32_t blocking = TUTEX_RWLOCK_WRITER |
			    (prefers_readers(rwlock) ? 0 : TUTEX_RWLOCK_CLAIMED);

	return (try_failed || (rwlock_state(rwlock) & blocking)) && !is_my_write_lock(rwlock);
}

static bool writer_must_wait(const pthread_rwlock_t *rwlock, bool try_failed)
{
	return (try_failed || rwlock_state(rwlock)) && !is_my_write_lock(rwlock);
}

#define reader_try NEXT(pthread_rwlock_tryrdlock)
#define reader_state rwlock_state
#define reader_acquired rwlock_acquired
#define writer_try NEXT(pthread_rwlock_trywrlock)
#define writer_state rwlock_state
#define writer_acquired rwlock_acquired

#define READ_LOCK(rwlock, is_timed, is_valid, forward)                 \
	OBSERVE_LOCK(reader, rwlock,                                   \
		     CALL(RDLOCK, rwlock, .timed = (is_timed),         \
			  .prefers_readers = prefers_readers(rwlock)), \
		     is_valid, forward)

#define WRITE_LOCK(rwlock, is_timed, is_valid, forward) \
	OBSERVE_LOCK(writer, rwlock, CALL(WRLOCK, rwlock, .timed = (is_timed)), is_valid, forward)

INTERPOSE int pthread_rwlock_rdlock(pthread_rwlock_t *rwlock)
{
	return READ_LOCK(rwlock, false, true, NEXT(pthread_rwlock_rdlock)(rwlock));
}

INTERPOSE int pthread_rwlock_timedrdlock(pthread_rwlock_t *rwlock, const struct timespec *abstime)
{
	return READ_LOCK(rwlock, true, deadline_is_valid(CLOCK_REALTIME, abstime),
			 NEXT(pthread_rwlock_timedrdlock)(rwlock, abstime));
}

INTERPOSE int pthread_rwlock_clockrdlock(pthread_rwlock_t *rwlock, clockid_t clockid,
					 const struct timespec *abstime)
{
	return READ_LOCK(rwlock, true, deadline_is_valid(clockid, abstime),
			 NEXT(pthread_rwlock_clockrdlock)(rwlock, clockid, abstime));
}

INTERPOSE int pthread_rwlock_tryrdlock(pthread_rwlock_t *rwlock)
{
	return OBSERVE_TRYLOCK(reader, rwlock, CALL(RDLOCK, rwlock), reader_try(rwlock));
}

INTERPOSE int pthread_rwlock_wrlock(pthread_rwlock_t *rwlock)
{
	return WRITE_LOCK(rwlock, false, true, NEXT(pthread_rwlock_wrlock)(rwlock));
}

INTERPOSE int pthread_rwlock_timedwrlock(pthread_rwlock_t *rwlock, const struct timespec *abstime)
{
	return WRITE_LOCK(rwlock, true, deadline_is_valid(CLOCK_REALTIME, abstime),
			  NEXT(pthread_rwlock_timedwrlock)(rwlock, abstime));
}

INTERPOSE int pthread_rwlock_clockwrlock(pthread_rwlock_t *rwlock, clockid_t clockid,
					 const struct timespec *abstime)
{
	return WRITE_LOCK(rwlock, true, deadline_is_valid(clockid, abstime),
			  NEXT(pthread_rwlock_clockwrlock)(rwlock, clockid, abstime));
}

INTERPOSE int pthread_rwlock_trywrlock(pthread_rwlock_t *rwlock)
{
	return OBSERVE_TRYLOCK(writer, rwlock, CALL(WRLOCK, rwlock), writer_try(rwlock));
}

INTERPOSE int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
	struct tutex_event *call = CALL(RDLOCK, rwlock);
	uint64_t state = rwlock_state(rwlock);
	unsigned int wakes = state == (TUTEX_RWLOCK_ONE_READER | TUTEX_RWLOCK_CLAIMED);

	if (state & TUTEX_RWLOCK_WRITER) {
		call->kind = TUTEX_KIND_WRLOCK;
		wakes = tutex_peek(&rwlock->__data.__readers) / TUTEX_RWLOCK_ONE_READER ?:
				!!(tutex_peek(&rwlock->__data.__writers_futex) & WRITER_SLEEPS);
	}
	if (state)
		report(call, TUTEX_ON_RELEASE, state);
	report_wake(call, wakes);
	return NEXT(pthread_rwlock_unlock)(rwlock);
}

INTERPOSE int pthread_rwlock_init(pthread_rwlock_t *rwlock, const pthread_rwlockattr_t *attr)
{
	report(CALL(WRLOCK, rwlock), TUTEX_ON_FORGET, 1);
	return NEXT(pthread_rwlock_init)(rwlock, attr);
}

INTERPOSE int pthread_rwlock_destroy(pthread_rwlock_t *rwlock)
{
	report(CALL(WRLOCK, rwlock), TUTEX_ON_FORGET, 0);
	return NEXT(pthread_rwlock_destroy)(rwlock);
}
