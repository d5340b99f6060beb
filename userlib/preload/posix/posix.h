/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the POSIX objects have in common. */
#ifndef PRELOAD_POSIX_H
#define PRELOAD_POSIX_H

#include <pthread.h>
#include <unistd.h>

#include "../../backend/clock.h"
#include "../../backend/thread_lock.h"

/* A time limit in the library's terms. Pass it on as limit_deadline(&limit), limit.flags. */
struct limit {
	struct timespec time;
	unsigned int flags;
	bool timed;
};

static inline bool clock_is_valid(clockid_t clock)
{
	return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

/* To POSIX a time before 1970 is merely past. The library calls it malformed. */
static inline struct limit limit_of(clockid_t clock, const struct timespec *abstime)
{
	if (!abstime)
		return (struct limit){ .timed = false };
	return (struct limit){
		.time = { abstime->tv_sec < 0 ? 0 : abstime->tv_sec, abstime->tv_nsec },
		.flags = clock == CLOCK_REALTIME ? TUTEX_REALTIME : 0,
		.timed = true,
	};
}

static inline const struct timespec *limit_deadline(const struct limit *limit)
{
	return limit->timed ? &limit->time : NULL;
}

static inline bool limit_is_valid(clockid_t clock, const struct timespec *abstime)
{
	return clock_is_valid(clock) &&
	       (!abstime || (abstime->tv_nsec >= 0 && abstime->tv_nsec < NS_PER_SEC));
}

/* glibc's own copy of the thread's id, right after fork() too. A CPU clock's id encodes it. */
static inline pid_t thread_id(void)
{
	clockid_t clock;

	/* glibc 2.43 refuses in the exit handlers that run after main's pthread_exit(). */
	return pthread_getcpuclockid(pthread_self(), &clock) ? gettid() : ~(clock >> 3);
}

/*
 * A sleep is a cancellation point if it lies between these two. Cancellation
 * can then strike at any instruction, so nothing but the sleep may be there.
 */
static inline int cancellation_begin(void)
{
	int old_type;

	/* NOLINTNEXTLINE(cert-pos47-c): there is no other way to cancel a system call */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &old_type);
	return old_type;
}

static inline void cancellation_end(int old_type)
{
	pthread_setcanceltype(old_type, NULL);
}

static inline bool block_thread(void)
{
	bool before = tutex_must_block_thread;

	tutex_must_block_thread = true;
	return before;
}

static inline void restore_block_thread(const bool *before)
{
	tutex_must_block_thread = *before;
}

/*
 * A POSIX lock belongs to a thread, so a fiber that waits for one must not park
 * and go on in another. While @call runs, the library takes it for its thread.
 */
#define AS_THREAD(call)                                                                          \
	({                                                                                       \
		bool before                                                                      \
			__attribute__((cleanup(restore_block_thread), unused)) = block_thread(); \
		call;                                                                            \
	})

/* Would an unlock of @mutex, ours or glibc's, fail with EPERM? */
bool mutex_refuses_unlock(pthread_mutex_t *mutex);

/* Is @mutex one that stays with glibc? */
bool mutex_is_glibcs(const pthread_mutex_t *mutex);

#endif /* PRELOAD_POSIX_H */
