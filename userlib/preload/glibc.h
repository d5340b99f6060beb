/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What both preload libraries know about glibc's threads and mutexes. */
#ifndef PRELOAD_GLIBC_H
#define PRELOAD_GLIBC_H

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <threads.h>
#include <tutex/base.h>
#include <unistd.h>

/* The bits of a mutex's __kind. glibc's static initializers compile them into programs. */
#define KIND_TYPE 0x03
#define KIND_ROBUST_OR_INHERIT 0x30 /* its lock word holds the owner's id, for the kernel */
#define KIND_CEILING 0x40

/* glibc's own copy of the thread's id, which is also right after fork(). A CPU clock encodes it. */
static inline pid_t thread_id(void)
{
	clockid_t clock;

	/* glibc 2.43 fails this call in the exit handlers that run after main's pthread_exit(). */
	return pthread_getcpuclockid(pthread_self(), &clock) ? gettid() : ~(clock >> 3);
}

static inline bool mutex_has_type(const pthread_mutex_t *mutex, int type)
{
	return (mutex->__data.__kind & KIND_TYPE) == type;
}

static inline bool mutex_checks_owner(const pthread_mutex_t *mutex)
{
	return mutex_has_type(mutex, PTHREAD_MUTEX_RECURSIVE) ||
	       mutex_has_type(mutex, PTHREAD_MUTEX_ERRORCHECK);
}

static inline bool mutex_is_mine(const pthread_mutex_t *mutex)
{
	if (mutex->__data.__kind & KIND_ROBUST_OR_INHERIT)
		return (tutex_peek(&mutex->__data.__lock) & FUTEX_TID_MASK) == thread_id();
	return tutex_peek(&mutex->__data.__owner) == thread_id();
}

/* Would an unlock fail with EPERM? */
static inline bool mutex_refuses_unlock(const pthread_mutex_t *mutex)
{
	return (mutex_checks_owner(mutex) || (mutex->__data.__kind & KIND_ROBUST_OR_INHERIT)) &&
	       !mutex_is_mine(mutex);
}

static inline bool clock_is_valid(clockid_t clock)
{
	return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

static inline bool deadline_is_valid(clockid_t clock, const struct timespec *abstime)
{
	return clock_is_valid(clock) &&
	       (!abstime || (abstime->tv_nsec >= 0 && abstime->tv_nsec < 1000000000));
}

/* What a function of C11's <threads.h> returns for the error number @err. */
static inline int c11_result(int err)
{
	switch (err) {
	case 0:
		return thrd_success;
	case EBUSY:
		return thrd_busy;
	case ETIMEDOUT:
		return thrd_timedout;
	default:
		return thrd_error;
	}
}

/*
 * The cleanup handlers that glibc's own waits use. They run on cancellation and
 * also on longjmp(), which would leave one of pthread_cleanup_push() dangling.
 */
void cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
		  void *argument) __asm__("_pthread_cleanup_push");
void cleanup_pop(struct _pthread_cleanup_buffer *buffer, int run) __asm__("_pthread_cleanup_pop");

#endif /* PRELOAD_GLIBC_H */
