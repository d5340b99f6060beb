/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Event counters. Each CPU has its own, so counting is one plain add and shares no cache line. */
#ifndef TUTEX_STATS_H
#define TUTEX_STATS_H

#include <linux/errno.h>
#include <linux/percpu.h>

#include "tutex_abi.h"

DECLARE_PER_CPU(struct tutex_stats, tutex_cpu_stats);

static inline void tutex_count_many(enum tutex_stat stat, unsigned int n)
{
	this_cpu_add(tutex_cpu_stats.value[stat], n);
}

static inline void tutex_count(enum tutex_stat stat)
{
	tutex_count_many(stat, 1);
}

/* Count how a wait ended, if that was not by a wake. Returns @ret. */
static inline int tutex_count_result(int ret)
{
	if (ret == -EAGAIN)
		tutex_count(TUTEX_STAT_MISMATCHES);
	else if (ret == -ETIMEDOUT)
		tutex_count(TUTEX_STAT_TIMEOUTS);
	else if (ret == -ERESTARTSYS || ret == -ERESTARTNOHAND)
		tutex_count(TUTEX_STAT_INTERRUPTS);
	return ret;
}

/* Add every CPU's counters to @sum. */
void tutex_stats_sum(struct tutex_stats *sum);

#endif /* TUTEX_STATS_H */
