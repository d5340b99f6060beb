// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How fast a lock is, alone and in a crowd, and whether it protects anything. */
#include "stage.h"
#include "trials.h"

/* Turns between looks at the clock. */
#define ALONE_BATCH 20000
#define CROWD_BATCH 256

struct alone {
	struct stage stage;
	uint64_t fastest_batch;
};

struct crowd {
	struct stage stage;
	struct load load;
	uint64_t updates;
};

static void cycle_alone(void *shared, unsigned int index)
{
	struct alone *alone = shared;
	struct stage *stage = &alone->stage;
	uint64_t start, end;

	do {
		start = now();
		stage->kind->cycle(stage->guarded.lock, ALONE_BATCH);
		end = now();
		if (end - start < alone->fastest_batch)
			alone->fastest_batch = end - start;
	} while (end < stage->deadline);
}

double try_alone(const struct lock_kind *kind, uint64_t duration)
{
	struct alone alone = { .stage = STAGE(kind, duration), .fastest_batch = UINT64_MAX };

	stage_run(&alone.stage, 1, cycle_alone);
	return (double)alone.fastest_batch / ALONE_BATCH;
}

static void count_in_crowd(void *shared, unsigned int index)
{
	struct crowd *crowd = shared;
	struct stage *stage = &crowd->stage;
	uint64_t updates = 0;

	do {
		stage->kind->count(&stage->guarded, crowd->load, CROWD_BATCH);
		updates += CROWD_BATCH;
	} while (now() < stage->deadline);

	__atomic_add_fetch(&crowd->updates, updates, __ATOMIC_RELAXED);
}

struct crowd_result try_crowd(const struct lock_kind *kind, unsigned int tasks, struct load load,
			      uint64_t duration)
{
	struct crowd crowd = { .stage = STAGE(kind, duration), .load = load };
	double elapsed, cpu_time;

	stage_run(&crowd.stage, tasks, count_in_crowd);
	elapsed = now() - crowd.stage.start;
	cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID) - crowd.stage.start_cpu_time;

	return (struct crowd_result){
		.updates = crowd.updates,
		.lost_updates = crowd.updates - crowd.stage.guarded.counter,
		.updates_per_second = crowd.updates / elapsed * SECOND,
		.busy_cpus = cpu_time / elapsed,
	};
}
