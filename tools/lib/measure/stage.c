// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <error.h>
#include <stdlib.h>

#include "clock.h"
#include "stage.h"

#ifndef HANG_SECONDS
#define HANG_SECONDS 30
#endif

__attribute__((noinline, aligned(64))) void work(unsigned int steps)
{
	for (unsigned int i = 0; i < steps; i++)
		__asm__ volatile("" : "+r"(i));
}

static void enter(void *shared, unsigned int index)
{
	struct stage *stage = shared;

	if (__atomic_add_fetch(&stage->arrived, 1, __ATOMIC_RELAXED) == stage->tasks) {
		stage->start_cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
		stage->start = now();
		publish(stage->deadline, stage->start + stage->duration);
	}
	while (!observe(stage->deadline))
		stage->kind->tasks->yield();

	stage->body(stage, index);
}

static void *run_tasks(void *argument)
{
	struct stage *stage = argument;

	stage->kind->tasks->run(stage->tasks, enter, stage);
	return NULL;
}

/* A second at a time, so that a spell stopped by Ctrl-Z counts for one at most. */
static bool join_within(pthread_t thread, unsigned int seconds)
{
	while (seconds--) {
		struct timespec deadline;

		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec++;
		if (!pthread_timedjoin_np(thread, NULL, &deadline))
			return true;
	}
	return false;
}

/* No task runs on the main thread. So glibc, which skips its atomics in a lone thread, cannot. */
void stage_run(struct stage *stage, unsigned int tasks, task_body_t *body)
{
	stage->tasks = tasks;
	stage->body = body;
	if (stage->kind->init)
		stage->kind->init(stage->guarded.lock);

	if (!join_within(start_thread(run_tasks, stage), stage->duration / SECOND + HANG_SECONDS))
		error(EXIT_FAILURE, 0, "the %s lock is stuck after %d s: was a wakeup lost?",
		      stage->kind->name, HANG_SECONDS);
}

static int compare_samples(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

uint64_t samples_percentile(struct samples *samples, unsigned int percent)
{
	qsort(samples->values, samples->count, sizeof(*samples->values), compare_samples);
	return samples->values[(samples->count * percent + 99) / 100 - 1];
}
