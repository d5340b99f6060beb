/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the mutex and the condition variable have in common. */
#ifndef PRELOAD_RUNG_H
#define PRELOAD_RUNG_H

#include "../../backend/clock.h"
#include "../../backend/thread_lock.h"
#include "../glibc.h"
#include "../next.h"
#include "settings.h"

/* The next definition, for a call on an object that belongs to glibc. */
#define LEAVE_TO_GLIBC(function) (count(COUNT_GLIBC_CALLS), NEXT(function))

/* A time limit in the library's terms. Pass it on as limit_deadline(&limit), limit.flags. */
struct limit {
	struct timespec time;
	unsigned int flags;
	bool timed;
};

/* In POSIX a negative time is in the past. The library would refuse it. */
static inline struct limit limit_of(clockid_t clock, const struct timespec *abstime)
{
	if (!abstime)
		return (struct limit){ .timed = false };
	return (struct limit){
		.time = abstime->tv_sec < 0 ? (struct timespec){ 0 } : *abstime,
		.flags = clock == CLOCK_REALTIME ? TUTEX_REALTIME : 0,
		.timed = true,
	};
}

static inline const struct timespec *limit_deadline(const struct limit *limit)
{
	return limit->timed ? &limit->time : NULL;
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
 * and resume on another. While @call runs, the library blocks the whole thread.
 */
#define AS_THREAD(call)                                                                          \
	({                                                                                       \
		bool before                                                                      \
			__attribute__((cleanup(restore_block_thread), unused)) = block_thread(); \
		call;                                                                            \
	})

/* Robust, priority and process-shared mutexes stay with glibc. It sets higher bits in their kind. */
static inline bool mutex_is_glibcs(const pthread_mutex_t *mutex)
{
	return mutex->__data.__kind & ~KIND_TYPE;
}

#endif /* PRELOAD_RUNG_H */
