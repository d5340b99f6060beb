// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The threads of a workload, and the signals that interrupt them. */
#include <signal.h>

#include "fuzz.h"

#define THREADS_MAX 16

struct worker {
	struct call call;
	const struct thread_pool *pool;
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
		worker->pool->step(worker->index);
		state->operations[worker->pool->workload]++;
	} while (!state->stop);
	return 0;
}

static bool any_running(const struct worker *workers, int count)
{
	for (int i = 0; i < count; i++)
		if (!call_returned(&workers[i].call))
			return true;
	return false;
}

void run_thread_pool(const struct thread_pool *pool)
{
	struct worker workers[THREADS_MAX] = {};

	must(pool->threads <= THREADS_MAX);
	catch_signal(SIGUSR1, SA_RESTART);
	catch_signal(SIGUSR2, 0);

	for (int i = 0; i < pool->threads; i++) {
		workers[i] = (struct worker){ .pool = pool, .index = i, .seed = any_seed() };
		call_start(&workers[i].call, work, &workers[i]);
	}

	/* Only chaos needs signals to finish. Elsewhere they would hide a lost wakeup. */
	while (pool->signalled && any_running(workers, pool->threads) &&
	       (!state->stop || pool->workload == CHAOS)) {
		pthread_kill(workers[below(pool->threads)].call.thread,
			     one_in(3) ? SIGUSR1 : SIGUSR2);
		nap(below(pool->workload == CHAOS ? 10 * MILLISECOND : 40 * MILLISECOND));
	}

	for (int i = 0; i < pool->threads; i++)
		call_finish(&workers[i].call);
}
