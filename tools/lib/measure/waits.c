// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What one wait costs. An owner and a waiter move in step, so that the wait
 * happens every time instead of by luck.
 */
#include <math.h>

#include "stage.h"
#include "tally.h"
#include "trials.h"

/* Under a microsecond: less than a sleep costs, yet time enough for the waiter to begin one. */
#define SHORT_HOLD_STEPS 2000

#define NAP (5 * MILLISECOND)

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

struct duet {
	struct stage stage;
	enum step step APART;
	bool share_cpu APART;
	uint64_t (*count_entries)(void);
	uint64_t entries[2]; /* by task */
	double cpu_share;
	struct samples times;
};

/* Wait for the other task to move on from @step. */
static enum step await_move(struct duet *duet, enum step step)
{
	while (observe(duet->step) == step) {
		if (duet->share_cpu)
			duet->stage.kind->tasks->yield();
	}
	return observe(duet->step);
}

static void hold_long(struct duet *duet)
{
	const struct tasks *tasks = duet->stage.kind->tasks;

	stage_lock(&duet->stage);
	publish(duet->step, HELD);
	while (observe(duet->step) == HELD)
		tasks->sleep(NAP);
	tasks->sleep(duet->stage.duration);
	stage_unlock(&duet->stage);
}

/* By the whole process's CPU time, since a task need not have a thread to itself. */
static void wait_long(struct duet *duet)
{
	uint64_t start, cpu_time;

	/* One nap more, so that the owner is asleep and what it has used is accounted for. */
	await_move(duet, FREE);
	duet->stage.kind->tasks->sleep(NAP);

	start = now();
	cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	publish(duet->step, ASKED);
	stage_lock(&duet->stage);
	cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_time;
	duet->cpu_share = (double)cpu_time / (now() - start);
	stage_unlock(&duet->stage);
}

static void play_long_wait(void *shared, unsigned int role)
{
	if (role == OWNER)
		hold_long(shared);
	else
		wait_long(shared);
}

double try_long_wait(const struct lock_kind *kind, uint64_t duration)
{
	struct duet duet = { .stage = STAGE(kind, duration), .share_cpu = true };

	stage_run(&duet.stage, 2, play_long_wait);
	return duet.cpu_share;
}

static void hold_briefly(struct duet *duet)
{
	do {
		stage_lock(&duet->stage);
		publish(duet->step, HELD);
		await_move(duet, HELD);
		work(SHORT_HOLD_STEPS);
		stage_unlock(&duet->stage);
	} while (await_move(duet, ASKED) != OVER);
}

static void wait_briefly(struct duet *duet)
{
	bool more = true;

	while (more) {
		uint64_t start, end;

		await_move(duet, FREE);
		start = now();
		publish(duet->step, ASKED);
		stage_lock(&duet->stage);
		stage_unlock(&duet->stage);
		end = now();

		more = samples_add(&duet->times, end - start) && end < duet->stage.deadline;
		publish(duet->step, more ? FREE : OVER);
	}
}

static void play_short_waits(void *shared, unsigned int role)
{
	struct duet *duet = shared;
	uint64_t before = duet->count_entries ? duet->count_entries() : 0;

	if (role == OWNER)
		hold_briefly(duet);
	else
		wait_briefly(duet);

	if (duet->count_entries)
		duet->entries[role] = duet->count_entries() - before;
}

static void run_short_waits(void *shared)
{
	struct duet *duet = shared;

	duet->share_cpu = usable_cpus() == 1;
	stage_run(&duet->stage, 2, play_short_waits);
}

/* A run of its own, since the tally spoils the times. */
static double tally_short_waits(const struct lock_kind *kind, uint64_t duration)
{
	struct duet duet = { .stage = STAGE(kind, duration), .count_entries = tally };

	if (!with_tally(run_short_waits, &duet))
		return NAN;

	/* The tally is of all threads, and the owner's part spans every wait. */
	return (double)duet.entries[OWNER] / duet.times.count;
}

struct short_wait_result try_short_wait(const struct lock_kind *kind, uint64_t duration)
{
	struct duet duet = { .stage = STAGE(kind, duration),
			     .count_entries = kind->kernel_entries };
	struct short_wait_result result;

	run_short_waits(&duet);
	result.time = samples_percentile(&duet.times, 50);
	if (kind->kernel_entries)
		result.kernel_entries = (double)(duet.entries[OWNER] + duet.entries[WAITER]) /
					duet.times.count;
	else
		result.kernel_entries = tally_short_waits(kind, duration);
	return result;
}
