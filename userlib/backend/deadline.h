/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_DEADLINE_H
#define TUTEX_DEADLINE_H

#include <tutex/base.h>

#include "rules.h"

#define NS_PER_SEC 1000000000

static inline struct tutex_deadline tutex_deadline_of(const struct timespec *deadline)
{
	if (!deadline)
		return (struct tutex_deadline){ 0 };
	return (struct tutex_deadline){ .sec = deadline->tv_sec, .nsec = deadline->tv_nsec };
}

/* @flags as the module wants them: with TUTEX_TIMED exactly when there is a @deadline. */
static inline unsigned int tutex_timed_flags(const struct timespec *deadline, unsigned int flags)
{
	return deadline ? flags | TUTEX_TIMED : flags & ~TUTEX_TIMED;
}

static inline struct tutex_acquire_args tutex_acquire_args_of(const uint32_t *word,
							      const struct timespec *deadline,
							      unsigned int flags)
{
	return (struct tutex_acquire_args){
		.word = (uintptr_t)word,
		.deadline = tutex_deadline_of(deadline),
		.flags = tutex_timed_flags(deadline, flags),
	};
}

/* A lock checks this before it changes anything, so that its sleeps cannot be refused. */
static inline bool tutex_lock_deadline_valid(const struct timespec *deadline, unsigned int flags)
{
	struct tutex_deadline time = tutex_deadline_of(deadline);

	return !(flags & ~TUTEX_REALTIME) && tutex_deadline_valid(&time, TUTEX_TIMED);
}

static inline bool tutex_deadline_passed(const struct timespec *deadline, unsigned int flags)
{
	struct timespec now;

	if (!deadline)
		return false;

	clock_gettime(flags & TUTEX_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
	if (now.tv_sec != deadline->tv_sec)
		return now.tv_sec > deadline->tv_sec;
	return now.tv_nsec >= deadline->tv_nsec;
}

static inline uint64_t tutex_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SEC + now.tv_nsec;
}

static inline struct timespec tutex_deadline_in(uint64_t ns)
{
	uint64_t then = tutex_now_ns() + ns;

	return (struct timespec){ .tv_sec = (time_t)(then / NS_PER_SEC),
				  .tv_nsec = (long)(then % NS_PER_SEC) };
}

#endif /* TUTEX_DEADLINE_H */
