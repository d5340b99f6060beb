// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The threads of a workload, and the signals that pester them. */
#include <signal.h>

#include "fuzz.h"

#define THREADS_MAX 16

struct worker {
	struct call call;
	const struct crew *crew;
	int index;
	uint64_t seed;
};

static __thread uint64_t random_state;

void seed_thread(uint64_t seed)
{
	random_state = seed;
}

uint64_t any_seed(void)
{
	return random_next(&random_state);
}

unsigned int below(unsigned int bound)
{
	return random_below(&random_state, bound);
}

struct timespec soon(unsigned int flags)
{
	return deadline_in(flags & TUTEX_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
			   below(3 * MILLISECOND) >> below(6));
}

static long work(void *argument)
{
	const struct worker *worker = argument;

	seed_thread(worker->seed);
	do {
		worker->crew->step(worker->index);
		board->operations[worker->crew->workload]++;
	} while (!board->stop);
	return 0;
}

static bool any_running(const struct worker *workers, int count)
{
	for (int i = 0; i < count; i++)
		if (!call_returned(&workers[i].call))
			return true;
	return false;
}

void run_crew(const struct crew *crew)
{
	struct worker workers[THREADS_MAX] = {};

	must(crew->threads <= THREADS_MAX);
	catch_signal(SIGUSR1, SA_RESTART);
	catch_signal(SIGUSR2, 0);

	for (int i = 0; i < crew->threads; i++) {
		workers[i] = (struct worker){ .crew = crew, .index = i, .seed = any_seed() };
		call_start(&workers[i].call, work, &workers[i]);
	}

	/* Only chaos needs signals to finish. Elsewhere they would rescue a stuck thread. */
	while (crew->signalled && any_running(workers, crew->threads) &&
	       (!board->stop || crew->workload == CHAOS)) {
		pthread_kill(workers[below(crew->threads)].call.thread,
			     one_in(3) ? SIGUSR1 : SIGUSR2);
		nap(below(crew->workload == CHAOS ? 10 * MILLISECOND : 40 * MILLISECOND));
	}

	for (int i = 0; i < crew->threads; i++)
		call_finish(&workers[i].call);
}
