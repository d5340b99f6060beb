// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/cpumask.h>

#include "stats.h"

DEFINE_PER_CPU(struct tutex_stats, tutex_cpu_stats);

void tutex_stats_sum(struct tutex_stats *sum)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct tutex_stats *stats = per_cpu_ptr(&tutex_cpu_stats, cpu);

		for (int stat = 0; stat < TUTEX_STAT_COUNT; stat++)
			sum->value[stat] += READ_ONCE(stats->value[stat]);
	}
}
