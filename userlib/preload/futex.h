/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The program's own futex calls. Three rules keep the two sides together:
 *
 * 1. A wait goes to the module, unless an outsider might wake it (reach.h).
 * 2. What the module cannot do, or refuses, goes to Linux unchanged. So every
 *    error, and the order in which errors are found, is Linux's own.
 * 3. A wake or a requeue visits both sides if both may hold waiters.
 *
 * All functions return a count, or a negative errno value.
 */
#ifndef PRELOAD_FUTEX_H
#define PRELOAD_FUTEX_H

#include <errno.h>
#include <tutex/calls.h>

#include "futex_abi.h"

struct futex_call {
	long number;
	union {
		long args[6];
		struct { /* futex(2)'s names for them */
			uint32_t *word;
			long op, value;
			long timeout_or_count;
			uint32_t *word2;
			long value3;
		};
	};
};

/* From a function that tried the module: this call is for Linux to answer. */
#define ASK_LINUX (-EREMOTE)

static inline unsigned int sharing_of(unsigned long futex_flags)
{
	return futex_flags & FUTEX_PRIVATE_FLAG ? 0 : TUTEX_SHARED;
}

static inline int answer_or_ask_linux(int ret)
{
	return ret >= 0 || ret == -EAGAIN || ret == -ETIMEDOUT || ret == -EINTR ? ret : ASK_LINUX;
}

/* futex.c */
bool futex_handles(long number);
long futex_serve(const struct futex_call *call);
long futex_on_linux(const struct futex_call *call);
bool linux_may_hold_waiters(unsigned int sharing);

/* futex_wait.c */
long futex_wait(const struct futex_call *call);
long futex_wait_vector(const struct futex_call *call);

/* futex_wake.c */
long futex_wake(const struct futex_call *call);
long futex_wake_op(const struct futex_call *call);
long futex_requeue(const struct futex_call *call);
long futex_requeue_pi(const struct futex_call *call);
long futex2_wake(const struct futex_call *call);
long futex2_requeue(const struct futex_call *call);

#endif /* PRELOAD_FUTEX_H */
