// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pthread_rwlock_t on tutex_rwlock_t. The writer's id and the kind stay in glibc's fields. */
#include <errno.h>
#include <string.h>
#include <tutex/rwlock.h>

#include "../../backend/tracepoint.h"
#include "../glibc.h"
#include "posix.h"
#include "../reach.h"

_Static_assert(sizeof(tutex_rwlock_t) <= offsetof(pthread_rwlock_t, __data.__cur_writer),
	       "must fit");

/* Only glibc sets this field. */
static bool is_glibcs(const pthread_rwlock_t *rwlock)
{
	return rwlock->__data.__shared;
}

static tutex_rwlock_t *ours(pthread_rwlock_t *rwlock)
{
	return (tutex_rwlock_t *)rwlock;
}

/* All of glibc's kinds but one prefer readers. A static initialiser cannot tell the library so. */
static tutex_rwlock_t *for_reading(pthread_rwlock_t *rwlock)
{
	tutex_rwlock_t *lock = ours(rwlock);

	if (!tutex_peek(&lock->prefer_readers) &&
	    rwlock->__data.__flags != PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP)
		__atomic_store_n(&lock->prefer_readers, true, __ATOMIC_RELAXED);
	return lock;
}

static void set_writer(pthread_rwlock_t *rwlock, pid_t writer)
{
	__atomic_store_n(&rwlock->__data.__cur_writer, writer, __ATOMIC_RELAXED);
}

static bool i_am_writer(pthread_rwlock_t *rwlock)
{
	return tutex_peek(&rwlock->__data.__cur_writer) == thread_id();
}

static int read_lock(pthread_rwlock_t *rwlock, struct limit limit)
{
	if (!tutex_observed() && tutex_rwlock_tryrdlock(for_reading(rwlock)))
		return 0;
	if (i_am_writer(rwlock))
		return EDEADLK;
	return -AS_THREAD(
		tutex_rwlock_timedrdlock(for_reading(rwlock), limit_deadline(&limit), limit.flags));
}

static int write_lock(pthread_rwlock_t *rwlock, struct limit limit)
{
	int err = 0;

	if (tutex_observed() || !tutex_rwlock_trywrlock(ours(rwlock))) {
		if (i_am_writer(rwlock))
			return EDEADLK;
		err = -AS_THREAD(tutex_rwlock_timedwrlock(ours(rwlock), limit_deadline(&limit),
							  limit.flags));
	}
	if (!err)
		set_writer(rwlock, thread_id());
	return err;
}

INTERPOSE int pthread_rwlock_init(pthread_rwlock_t *rwlock, const pthread_rwlockattr_t *attr)
{
	int kind = PTHREAD_RWLOCK_DEFAULT_NP, shared = false;

	if (attr) {
		pthread_rwlockattr_getkind_np(attr, &kind);
		pthread_rwlockattr_getpshared(attr, &shared);
	}
	if (shared && outsiders_can_map((uintptr_t)rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_init)(rwlock, attr);

	memset(rwlock, 0, sizeof(*rwlock));
	rwlock->__data.__flags = kind;
	return -tutex_rwlock_init(ours(rwlock), shared ? TUTEX_SHARED : 0);
}

INTERPOSE int pthread_rwlock_destroy(pthread_rwlock_t *rwlock)
{
	tutex_trace(TUTEX_ON_FORGET, WRLOCK, rwlock, 0);
	return is_glibcs(rwlock) ? LEAVE_TO_GLIBC(pthread_rwlock_destroy)(rwlock) : 0;
}

INTERPOSE int pthread_rwlock_rdlock(pthread_rwlock_t *rwlock)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_rdlock)(rwlock);
	return read_lock(rwlock, limit_of(CLOCK_REALTIME, NULL));
}

INTERPOSE int pthread_rwlock_wrlock(pthread_rwlock_t *rwlock)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_wrlock)(rwlock);
	return write_lock(rwlock, limit_of(CLOCK_REALTIME, NULL));
}

INTERPOSE int pthread_rwlock_clockrdlock(pthread_rwlock_t *rwlock, clockid_t clockid,
					 const struct timespec *abstime)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_clockrdlock)(rwlock, clockid, abstime);
	if (!limit_is_valid(clockid, abstime))
		return EINVAL;
	return read_lock(rwlock, limit_of(clockid, abstime));
}

INTERPOSE int pthread_rwlock_clockwrlock(pthread_rwlock_t *rwlock, clockid_t clockid,
					 const struct timespec *abstime)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_clockwrlock)(rwlock, clockid, abstime);
	if (!limit_is_valid(clockid, abstime))
		return EINVAL;
	return write_lock(rwlock, limit_of(clockid, abstime));
}

INTERPOSE int pthread_rwlock_timedrdlock(pthread_rwlock_t *rwlock, const struct timespec *abstime)
{
	return pthread_rwlock_clockrdlock(rwlock, CLOCK_REALTIME, abstime);
}

INTERPOSE int pthread_rwlock_timedwrlock(pthread_rwlock_t *rwlock, const struct timespec *abstime)
{
	return pthread_rwlock_clockwrlock(rwlock, CLOCK_REALTIME, abstime);
}

INTERPOSE int pthread_rwlock_tryrdlock(pthread_rwlock_t *rwlock)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_tryrdlock)(rwlock);
	return tutex_rwlock_tryrdlock(for_reading(rwlock)) ? 0 : EBUSY;
}

INTERPOSE int pthread_rwlock_trywrlock(pthread_rwlock_t *rwlock)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_trywrlock)(rwlock);
	if (!tutex_rwlock_trywrlock(ours(rwlock)))
		return EBUSY;
	set_writer(rwlock, thread_id());
	return 0;
}

INTERPOSE int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
	if (is_glibcs(rwlock))
		return LEAVE_TO_GLIBC(pthread_rwlock_unlock)(rwlock);

	if (tutex_peek(&ours(rwlock)->state) & TUTEX_RWLOCK_WRITER) {
		set_writer(rwlock, 0);
		tutex_rwlock_wrunlock(ours(rwlock));
	} else {
		tutex_rwlock_rdunlock(ours(rwlock));
	}
	return 0;
}

INTERPOSE_OLD_NAME(pthread_rwlock_init);
INTERPOSE_OLD_NAME(pthread_rwlock_destroy);
INTERPOSE_OLD_NAME(pthread_rwlock_rdlock);
INTERPOSE_OLD_NAME(pthread_rwlock_wrlock);
INTERPOSE_OLD_NAME(pthread_rwlock_tryrdlock);
INTERPOSE_OLD_NAME(pthread_rwlock_trywrlock);
INTERPOSE_OLD_NAME(pthread_rwlock_unlock);
