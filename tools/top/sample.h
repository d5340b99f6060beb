/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* All that one refresh shows. */
#ifndef TOOLS_TOP_SAMPLE_H
#define TOOLS_TOP_SAMPLE_H

#include <tutex.h>

#include "snapshot.h"

struct sample {
	struct snapshot snapshot; /* its keys are named, and the longest wait is first */
	struct tutex_stats stats;
	double time; /* in seconds */
	double rates[TUTEX_STAT_COUNT]; /* a second, since the sample before */
	bool has_rates;
};

/* Replace @sample, which is zeroed at first, with the present. */
void sample_take(struct sample *sample);

/* In milliseconds, among the waiters listed. */
uint64_t longest_wait(const struct key *key);

/* On the clock of sample.time. */
double seconds_now(void);

#endif /* TOOLS_TOP_SAMPLE_H */
