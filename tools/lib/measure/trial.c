// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <error.h>
#include <stdlib.h>

#include "trial.h"

#ifndef HANG_SECONDS
#define HANG_SECONDS 30
#endif

__attribute__((noinline, aligned(64))) void work(unsigned int steps)
{
	for (unsigned int i = 0; i < steps; i++)
		__asm__ volatile("" : "+r"(i));
}

static void start_task(void *shared, unsigned int index)
{
	struct trial *trial = shared;

	if (__atomic_add_fetch(&trial->arrived, 1, __ATOMIC_RELAXED) == trial->tasks) {
		trial->start_cpu_time = read_clock(CLOCK_PROCESS_CPUTIME_ID);
		trial->start = now();
		store_release(trial->deadline, trial->start + trial->duration);
	}
	while (!load_acquire(trial->deadline))
		trial->kind->tasks->yield();

	trial->body(trial, index);
}

static void *run_tasks(void *argument)
{
	struct trial *trial = argument;

	trial->kind->tasks->run(trial->tasks, start_task, trial);
	return NULL;
}

/* Wait a second at a time, so that a pause by Ctrl-Z counts as one second at most. */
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

/* No task runs on the main thread, since glibc skips its atomics in a single-threaded process. */
void trial_run(struct trial *trial, unsigned int tasks, task_body_t *body)
{
	trial->tasks = tasks;
	trial->body = body;
	if (trial->kind->init)
		trial->kind->init(trial->guarded.lock);

	if (!join_within(start_thread(run_tasks, trial), trial->duration / SECOND + HANG_SECONDS))
		error(EXIT_FAILURE, 0, "the %s lock is stuck after %d s: was a wakeup lost?",
		      trial->kind->name, HANG_SECONDS);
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
