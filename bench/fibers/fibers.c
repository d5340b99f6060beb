// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: fibers WORKLOAD WORKERS FIBERS
 *
 * Prints the nanoseconds that one step of the workload takes. goroutines.go is
 * the same program in Go.
 */
#include <errno.h>
#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tutex.h>

#include "../../userlib/backend/deadline.h"
#include "../../userlib/fiber/context.h"

#define STEPS 3000000L

/* Long enough for each fiber to outlast the thresholds of starvation, and its own start and end. */
#define CONTENDED_STEPS 30000000L

/* What one fiber of a ring waits on. */
struct seat {
	tutex_sema_t sema;
	tutex_mutex_t mutex;
	struct seat *neighbour;
	tutex_fiber_t *fiber;
};

static struct seat *seats;
static long fibers, laps, steps = STEPS;
static tutex_sema_t arrived;
static uint64_t began_ns, ended_ns;

static void spawn(tutex_fiber_t **fiber, void *(*function)(void *), void *arg)
{
	int err = tutex_fiber_spawn(fiber, NULL, function, arg);

	if (err)
		error(1, -err, "cannot start a fiber");
}

/* A ring: one turn goes from fiber to fiber. The first lap is not timed. */

static void note_lap(const struct seat *seat, long lap)
{
	if (seat == seats && lap == 1)
		began_ns = tutex_now_ns();
	if (seat == seats && lap == laps + 1)
		ended_ns = tutex_now_ns();
}

static void *pass_by_sema(void *arg)
{
	struct seat *seat = arg;

	for (long lap = 0; lap < laps + 2; lap++) {
		tutex_sema_acquire(&seat->sema);
		note_lap(seat, lap);
		tutex_sema_release(&seat->neighbour->sema);
	}
	return NULL;
}

static void *pass_by_mutex(void *arg)
{
	struct seat *seat = arg;

	for (long lap = 0; lap < laps + 2; lap++) {
		tutex_mutex_lock(&seat->mutex);
		note_lap(seat, lap);
		tutex_mutex_unlock(&seat->neighbour->mutex);
	}
	return NULL;
}

static void run_ring(long size, void *(*pass)(void *))
{
	laps = STEPS / size;
	for (long i = 0; i < size; i++) {
		seats[i].neighbour = &seats[(i + 1) % size];
		tutex_mutex_lock(&seats[i].mutex);
	}
	tutex_sema_release(&seats[0].sema);
	tutex_mutex_unlock(&seats[0].mutex);

	for (long i = 0; i < size; i++)
		spawn(&seats[i].fiber, pass, &seats[i]);
	for (long i = 0; i < size; i++)
		tutex_fiber_join(seats[i].fiber, NULL);
}

static void sema_ring(void)
{
	run_ring(fibers, pass_by_sema);
}

static void mutex_ring(void)
{
	run_ring(fibers, pass_by_mutex);
}

/* A ring of a thousand, while all the other fibers stay parked, each on a semaphore of its own. */

#define RING_IN_CROWD 1000

static void *stand_by(void *arg)
{
	struct seat *seat = arg;

	tutex_sema_release(&arrived);
	tutex_sema_acquire(&seat->sema);
	return NULL;
}

static void crowd(void)
{
	if (fibers < RING_IN_CROWD)
		error(2, 0, "that workload needs at least %d fibers", RING_IN_CROWD);

	for (long i = RING_IN_CROWD; i < fibers; i++) {
		spawn(NULL, stand_by, &seats[i]);
		tutex_sema_acquire(&arrived);
	}
	run_ring(RING_IN_CROWD, pass_by_sema);
}

/* All fibers at once. */

static void run_all(void *(*function)(void *))
{
	laps = steps / fibers;
	for (long i = 0; i < fibers; i++)
		spawn(&seats[i].fiber, function, NULL);
	for (long i = 0; i < fibers; i++)
		tutex_sema_acquire(&arrived);

	began_ns = tutex_now_ns();
	for (long i = 0; i < fibers; i++)
		tutex_sema_release(&seats[0].sema);
	for (long i = 0; i < fibers; i++)
		tutex_fiber_join(seats[i].fiber, NULL);
	ended_ns = tutex_now_ns();
}

static void await_start(void)
{
	tutex_sema_release(&arrived);
	tutex_sema_acquire(&seats[0].sema);
}

static long counter;

static void *count(void *unused)
{
	await_start();
	for (long lap = 0; lap < laps; lap++) {
		tutex_mutex_lock(&seats[0].mutex);
		counter++;
		tutex_mutex_unlock(&seats[0].mutex);
	}
	return NULL;
}

static void contend(void)
{
	steps = CONTENDED_STEPS;
	run_all(count);
	if (counter != laps * fibers)
		error(1, 0, "the mutex lost updates");
}

static void *keep_yielding(void *unused)
{
	await_start();
	for (long lap = 0; lap < laps; lap++)
		tutex_fiber_yield();
	return NULL;
}

static void yield(void)
{
	run_all(keep_yielding);
}

/* Two contexts and no scheduler. */

static struct tutex_context here, there;

static void bounce(void *unused)
{
	for (;;)
		tutex_context_switch(&there, &here);
}

static void bare_switch(void)
{
	static char stack[TUTEX_FIBER_STACK_MIN];

	tutex_context_init(&there, stack, sizeof(stack), bounce, NULL);
	began_ns = tutex_now_ns();
	for (long i = 0; i < STEPS / 2; i++)
		tutex_context_switch(&here, &there);
	ended_ns = tutex_now_ns();
}

static const struct {
	const char *name;
	void (*run)(void);
} workloads[] = {
	{ "switch", bare_switch }, { "yield", yield }, { "sema", sema_ring },
	{ "mutex", mutex_ring },   { "crowd", crowd }, { "contend", contend },
};

int main(int argc, char **argv)
{
	int err;

	fibers = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
	if (fibers < 1 || STEPS % fibers)
		error(2, 0, "usage: WORKLOAD WORKERS FIBERS, where FIBERS divides %ld", STEPS);

	seats = calloc(fibers, sizeof(*seats));
	err = seats ? tutex_fiber_start_workers(strtol(argv[2], NULL, 10), 0) : -ENOMEM;
	if (err)
		error(1, -err, "cannot start the workers");

	for (size_t i = 0; i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (!strcmp(argv[1], workloads[i].name)) {
			workloads[i].run();
			printf("%.2f\n", (double)(ended_ns - began_ns) / (double)steps);
			return 0;
		}
	}
	error(2, 0, "there is no workload '%s'", argv[1]);
}
