/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What every trial is built from. */
#ifndef MEASURE_STAGE_H
#define MEASURE_STAGE_H

#include <stdbool.h>

#include "kind.h"

#define observe(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define publish(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* The start of what a trial's tasks share. */
struct stage {
	const struct lock_kind *kind;
	uint64_t duration;

	/* From the moment when all the tasks were there. */
	uint64_t start;
	uint64_t start_cpu_time;
	uint64_t deadline;

	task_body_t *body;
	unsigned int tasks;
	unsigned int arrived;

	struct guarded guarded;
};

#define STAGE(of_kind, for_duration)                          \
	{                                                     \
		.kind = (of_kind), .duration = (for_duration) \
	}

/* Start @tasks tasks together on a fresh lock, and wait for them. @body is given @stage. */
void stage_run(struct stage *stage, unsigned int tasks, task_body_t *body);

static inline void stage_lock(struct stage *stage)
{
	stage->kind->lock(stage->guarded.lock);
}

static inline void stage_unlock(struct stage *stage)
{
	stage->kind->unlock(stage->guarded.lock);
}

#define SAMPLES_MAX 4096

struct samples {
	unsigned int count;
	uint64_t values[SAMPLES_MAX];
} APART;

/* Returns whether there is room for another. */
static inline bool samples_add(struct samples *samples, uint64_t value)
{
	samples->values[samples->count++] = value;
	return samples->count < SAMPLES_MAX;
}

/* 50 is the median and 100 the greatest. There must be a sample. */
uint64_t samples_percentile(struct samples *samples, unsigned int percent);

#endif /* MEASURE_STAGE_H */
