/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The futex table, with requeue. */
#ifndef SCENARIOS_REQUEUE_H
#define SCENARIOS_REQUEUE_H

#include "futex.h"
#include "ops/rank.c"
#include "ops/requeue.c"

/* *@from must hold 1. Wake up to @wake_count of its waiters and move the rest. True if any moved. */
static inline bool requeue(u32 *from, u32 *to, int wake_count)
{
	const struct tutex_requeue_args args = {
		.from = (unsigned long)from,
		.to = (unsigned long)to,
		.expected = 1,
		.wake_count = wake_count,
		.move_count = TUTEX_WAKE_ALL,
		.flags = TUTEX_COMPARE,
	};
	int total = tutex_op_requeue(&args);

	assert(total >= 0);
	atomic_add(total < wake_count ? total : wake_count, &unmatched_wakes);
	return total > wake_count;
}

#endif /* SCENARIOS_REQUEUE_H */
