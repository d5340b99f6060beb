/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef GRADER_PROMISE_H
#define GRADER_PROMISE_H

#include <errno.h>
#include <tutex/base.h>

/* The checker's clock starts at 1000 s. */
static const struct timespec long_ago = { .tv_sec = 1 };
static const struct timespec soon = { .tv_sec = 1000, .tv_nsec = 500000000 };

/* @words are what the student reads if it is broken. */
static inline void promise(bool kept, const char *words)
{
	if (!kept)
		tutex_die(words);
}

#endif /* GRADER_PROMISE_H */
