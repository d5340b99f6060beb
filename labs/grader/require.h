/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef GRADER_REQUIRE_H
#define GRADER_REQUIRE_H

#include <errno.h>
#include <tutex/base.h>

/* The checker's clock starts at 1000 s. */
static const struct timespec past_deadline = { .tv_sec = 1 };
static const struct timespec near_deadline = { .tv_sec = 1000, .tv_nsec = 500000000 };

/* The student reads @message if @condition is false. */
static inline void require(bool condition, const char *message)
{
	if (!condition)
		tutex_die(message);
}

#endif /* GRADER_REQUIRE_H */
