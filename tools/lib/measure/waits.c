// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The cost of one wait. An owner and a waiter run in lockstep, so that every turn has a wait. */
#include <math.h>

#include "trial.h"

/* Under a microsecond: less than a sleep costs, yet time enough for the waiter to begin one. */
#define SHORT_HOLD_STEPS 2000

#define BRIEF_SLEEP (5 * MILLISECOND)

enum {
	OWNER,
	WAITER
};

enum step {
	FREE,
	HELD,
	ASKED,
	OVER
};

struct pair {
	struct trial trial;
	enum step step CACHE_ALIGNED;
	bool share_cpu CACHE_ALIGNED;
	uint64_t (*count_entries)(void);
	uint64_t entries[2]; /* by task */
	double cpu_share;
	struct samples times;
};

/* Wait for the other task to move on from @step. */
static enum step await_change(struct pair *pair, enum step step)
{
	while (load_acquire(pair->step) == step) {
		if (pair->share_cpu)
			pair->trial.kind->tasks->yield();
	}
	return load_acquire(pair->step);
}

static void hold_long(struct pair *pair)
{
	const struct tasks *tasks = pair->trial.kind->tasks;

	trial_lock(&pair->trial);
	store_release(pair->step, HELD);
	while (load_acquire(pair->step) == HELD)
		tasks->sleep(BRIEF_SLEEP);
	tasks->sleep(pair->trial.duration);
	trial_unlock(&pair->trial);
}

/* Uses the whole process's CPU time, since a fiber has no thread of its own. */
static void wait_long(struct pair *pair)
{
	uint64_t start, cpu_time;

	/* Sleep once more, so that the owner is asleep and its CPU time has been accounted. */
	await_change(pair, FREE);
	pair->trial.kind->tasks->sleep(BRIEF_SLEEP);

	start = now();
	cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	store_release(pair->step, ASKED);
	trial_lock(&pair->trial);
	cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_time;
	pair->cpu_share = (double)cpu_time / (now() - start);
	trial_unlock(&pair->trial);
}

static void long_wait_task(void *shared, unsigned int role)
{
	if (role == OWNER)
		hold_long(shared);
	else
		wait_long(shared);
}

double try_long_wait(const struct lock_kind *kind, uint64_t duration)
{
	struct pair pair = { .trial = TRIAL(kind, duration), .share_cpu = true };

	trial_run(&pair.trial, 2, long_wait_task);
	return pair.cpu_share;
}

static void hold_briefly(struct pair *pair)
{
	do {
		trial_lock(&pair->trial);
		store_release(pair->step, HELD);
		await_change(pair, HELD);
		work(SHORT_HOLD_STEPS);
		trial_unlock(&pair->trial);
	} while (await_change(pair, ASKED) != OVER);
}

static void wait_briefly(struct pair *pair)
{
	bool more = true;

	while (more) {
		uint64_t start, end;

		await_change(pair, FREE);
		start = now();
		store_release(pair->step, ASKED);
		trial_lock(&pair->trial);
		trial_unlock(&pair->trial);
		end = now();

		more = samples_add(&pair->times, end - start) && end < pair->trial.deadline;
		store_release(pair->step, more ? FREE : OVER);
	}
}

static void short_wait_task(void *shared, unsigned int role)
{
	struct pair *pair = shared;
	uint64_t before = pair->count_entries ? pair->count_entries() : 0;

	if (role == OWNER)
		hold_briefly(pair);
	else
		wait_briefly(pair);

	if (pair->count_entries)
		pair->entries[role] = pair->count_entries() - before;
}

static void run_short_waits(void *shared)
{
	struct pair *pair = shared;

	pair->share_cpu = usable_cpus() == 1;
	trial_run(&pair->trial, 2, short_wait_task);
}

/* A separate run, since counting makes the calls slow. */
static double count_short_wait_syscalls(const struct lock_kind *kind, uint64_t duration)
{
	struct pair pair = { .trial = TRIAL(kind, duration), .count_entries = syscall_count };

	if (!with_syscall_count(run_short_waits, &pair))
		return NAN;

	/* The count covers all threads, and the owner is running during every wait. */
	return (double)pair.entries[OWNER] / pair.times.count;
}

struct short_wait_result try_short_wait(const struct lock_kind *kind, uint64_t duration)
{
	struct pair pair = { .trial = TRIAL(kind, duration),
			     .count_entries = kind->kernel_entries };
	struct short_wait_result result;

	run_short_waits(&pair);
	result.time = samples_percentile(&pair.times, 50);
	if (kind->kernel_entries)
		result.kernel_entries = (double)(pair.entries[OWNER] + pair.entries[WAITER]) /
					pair.times.count;
	else
		result.kernel_entries = count_short_wait_syscalls(kind, duration);
	return result;
}
