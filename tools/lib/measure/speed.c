// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How fast a lock is with and without contention, and whether it loses updates. */
#include "trial.h"

/* Turns between reads of the clock. */
#define ALONE_BATCH 20000
#define CONTENDED_BATCH 256

struct alone {
	struct trial trial;
	uint64_t fastest_batch;
};

struct contended {
	struct trial trial;
	struct load load;
	uint64_t updates;
};

static void cycle_alone(void *shared, unsigned int index)
{
	struct alone *alone = shared;
	struct trial *trial = &alone->trial;
	uint64_t start, end;

	do {
		start = now();
		trial->kind->cycle(trial->guarded.lock, ALONE_BATCH);
		end = now();
		if (end - start < alone->fastest_batch)
			alone->fastest_batch = end - start;
	} while (end < trial->deadline);
}

double try_alone(const struct lock_kind *kind, uint64_t duration)
{
	struct alone alone = { .trial = TRIAL(kind, duration), .fastest_batch = UINT64_MAX };

	trial_run(&alone.trial, 1, cycle_alone);
	return (double)alone.fastest_batch / ALONE_BATCH;
}

static void count_contended(void *shared, unsigned int index)
{
	struct contended *contended = shared;
	struct trial *trial = &contended->trial;
	uint64_t updates = 0;

	do {
		trial->kind->count(&trial->guarded, contended->load, CONTENDED_BATCH);
		updates += CONTENDED_BATCH;
	} while (now() < trial->deadline);

	__atomic_add_fetch(&contended->updates, updates, __ATOMIC_RELAXED);
}

struct contended_result try_contended(const struct lock_kind *kind, unsigned int tasks,
				      struct load load, uint64_t duration)
{
	struct contended contended = { .trial = TRIAL(kind, duration), .load = load };
	double elapsed, cpu_time;

	trial_run(&contended.trial, tasks, count_contended);
	elapsed = now() - contended.trial.start;
	cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID) - contended.trial.start_cpu_time;

	return (struct contended_result){
		.updates = contended.updates,
		.lost_updates = contended.updates - contended.trial.guarded.counter,
		.updates_per_second = contended.updates / elapsed * SECOND,
		.busy_cpus = cpu_time / elapsed,
	};
}
