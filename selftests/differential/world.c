// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Running one operation to its end.
 *
 * futex(2) cannot be asked who is asleep, so we rely on the scheduler:
 * all threads share one CPU under SCHED_FIFO, and sleepers have a higher priority
 * than the main thread. Whenever it runs, every sleeper has gone as far as it can.
 */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

#include "differential.h"

#define MAIN_PRIORITY 1
#define SLEEPER_PRIORITY 2

#define RESTARTING_SIGNAL SIGUSR1
#define INTERRUPTING_SIGNAL SIGUSR2

void take_one_cpu(void)
{
	const struct sched_param priority = { .sched_priority = MAIN_PRIORITY };
	cpu_set_t cpus;

	/* A sleeper that stopped to read its code from disk would seem to be waiting. */
	must(mlockall(MCL_CURRENT) == 0);

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus) == 0);
	must(sched_setscheduler(0, SCHED_FIFO, &priority) == 0);

	catch_signal(RESTARTING_SIGNAL, SA_RESTART);
	catch_signal(INTERRUPTING_SIGNAL, 0);
}

static struct timespec time_of(enum deadline deadline, clockid_t clock)
{
	switch (deadline) {
	case SOON:
		return deadline_in(clock, 200 * MICROSECOND);
	case PAST:
		return deadline_in(clock, -MILLISECOND);
	case END_OF_TIME:
		return (struct timespec){ .tv_sec = INT64_MAX, .tv_nsec = SECOND - 1 };
	case NEGATIVE:
		return (struct timespec){ .tv_sec = -1 };
	case TOO_MANY_NANOSECONDS:
		return (struct timespec){ .tv_nsec = SECOND };
	default:
		return deadline_in(clock, 86400 * SECOND);
	}
}

static int make_wait(const struct world *world, const struct op *op)
{
	clockid_t clock = op->realtime ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	struct timespec deadline = time_of(op->deadline, clock);
	int result = world->call(world, op, op->deadline == NEVER ? NULL : &deadline);

	if (result == -ETIMEDOUT && op->deadline == SOON && !has_passed(clock, deadline))
		return TIMED_OUT_EARLY;
	return result;
}

static long serve(void *argument)
{
	struct sleeper *sleeper = argument;

	while (sem_wait(&sleeper->go) == 0)
		sleeper->state = make_wait(sleeper->world, &sleeper->op);
	give_up(__FILE__, __LINE__, "sem_wait()");
}

void world_raise_priority(struct world *world, int sleeper, bool raised)
{
	const struct sched_param priority = { .sched_priority = SLEEPER_PRIORITY + raised };

	errno = pthread_setschedparam(world->sleepers[sleeper].call.thread, SCHED_FIFO, &priority);
	must(errno == 0);
}

void world_start(struct world *world)
{
	memory_map(world);
	for (int i = 0; i < SLEEPERS; i++) {
		struct sleeper *sleeper = &world->sleepers[i];

		sleeper->world = world;
		sleeper->state = IDLE;
		must(sem_init(&sleeper->go, 0, 0) == 0);
		call_start(&sleeper->call, serve, sleeper);
		world_raise_priority(world, i, false);
	}
}

static void start_wait(struct sleeper *sleeper, const struct op *op)
{
	must(sleeper->state == IDLE);
	sleeper->op = *op;
	sleeper->state = ASLEEP;
	must(sem_post(&sleeper->go) == 0);

	if (op->deadline == SOON || op->deadline == PAST)
		must(eventually(sleeper->state != ASLEEP));
}

static int perform(struct world *world, const struct op *op)
{
	struct sleeper *sleeper = &world->sleepers[op->sleeper];

	switch (op->kind) {
	case WAIT:
	case WAIT_ANY:
		start_wait(sleeper, op);
		return 0;
	case STORE:
		*(uint32_t *)memory_address(world, op->words) = op->words[0].value;
		return 0;
	case EVICT:
		memory_evict(world, op->words);
		return 0;
	case SIGNAL:
		if (sleeper->state != ASLEEP)
			return 0;
		return -pthread_kill(sleeper->call.thread,
				     op->restart ? RESTARTING_SIGNAL : INTERRUPTING_SIGNAL);
	default:
		return world->call(world, op, NULL);
	}
}

int world_step(struct world *world, const struct op *op)
{
	struct outcome *seen = &world->seen;

	seen->result = perform(world, op);
	for (int i = 0; i < SLEEPERS; i++) {
		seen->sleepers[i] = world->sleepers[i].state;
		if (seen->sleepers[i] != ASLEEP)
			world->sleepers[i].state = IDLE;
	}
	for (enum place place = 0; place < CELLS; place++)
		seen->memory[place] = *(uint32_t *)memory_address(world,
								  &(struct word){ .place = place });
	return seen->result;
}

void world_reset(struct world *world)
{
	for (int i = 0; i < SLEEPERS; i++)
		world_step(world, &(struct op){ SIGNAL, .sleeper = i });
	for (enum place place = 0; place < CELLS; place++)
		world_step(world, &(struct op){ STORE, .words[0].place = place });
}
