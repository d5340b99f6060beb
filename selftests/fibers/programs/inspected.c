// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* For the sanitizers and gdb: a program that is right, or wrong in the way that argv[1] names. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <tutex.h>

#define FIBERS 20
#define TURNS 200

static tutex_mutex_t mutex;
static tutex_cond_t cond;
static tutex_sema_t never;
static long counter, arrived;

/* AddressSanitizer must know which stack a longjmp() unwinds. */
static void leap(void)
{
	jmp_buf landing;

	if (!setjmp(landing)) {
		tutex_fiber_yield();
		longjmp(landing, 1);
	}
}

static void *count(void *input)
{
	for (int i = 0; i < TURNS; i++) {
		tutex_mutex_lock(&mutex);
		counter += *(long *)input;
		leap();
		tutex_mutex_unlock(&mutex);
	}

	tutex_mutex_lock(&mutex);
	arrived++;
	tutex_cond_broadcast(&cond);
	while (arrived % FIBERS)
		tutex_cond_wait(&cond, &mutex);
	tutex_mutex_unlock(&mutex);

	*(long *)input = 0;
	return input;
}

static void *overrun(void *length)
{
	char buffer[16];

	tutex_fiber_sleep(1000);
	explicit_bzero(buffer, sizeof(buffer));
	memset(buffer, 1, (size_t)length);
	return strdup(buffer);
}

/* Neither gives up its worker before both have written. */
static void *race(void *unused)
{
	__atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(&arrived, __ATOMIC_RELAXED) < 2)
		;
	counter++;
	__atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(&arrived, __ATOMIC_RELAXED) < 4)
		;
	return NULL;
}

static void *hang(void *unused)
{
	tutex_sema_acquire(&never);
	return NULL;
}

static void *crash(void *unused)
{
	tutex_fiber_sleep(1000);
	while (!__atomic_load_n(&never.half.waiters, __ATOMIC_RELAXED))
		tutex_fiber_yield();
	abort();
}

static void run_two(void *(*first)(void *), void *(*second)(void *), void *argument)
{
	tutex_fiber_t *fibers[2];

	if (tutex_fiber_spawn(&fibers[0], "first", first, argument) ||
	    tutex_fiber_spawn(&fibers[1], "second", second, argument))
		abort();
	tutex_fiber_join(fibers[0], NULL);
	tutex_fiber_join(fibers[1], NULL);
}

static void run_rightly(void)
{
	tutex_fiber_t *fibers[FIBERS];
	long inputs[FIBERS];

	for (int i = 0; i < FIBERS; i++) {
		inputs[i] = 1;
		if (tutex_fiber_spawn(&fibers[i], NULL, count, &inputs[i]))
			abort();
	}
	for (int i = 0; i < FIBERS; i++) {
		void *result;

		if (tutex_fiber_join(fibers[i], &result) || *(long *)result)
			abort();
	}
}

int main(int argc, char **argv)
{
	const char *fault = argc > 1 ? argv[1] : "";

	if (tutex_fiber_start_workers(strcmp(fault, "crash") ? 2 : 1, 0))
		abort();
	if (!strcmp(fault, "overrun"))
		run_two(overrun, overrun, (void *)17);
	if (!strcmp(fault, "race"))
		run_two(race, race, NULL);
	if (!strcmp(fault, "crash"))
		run_two(hang, crash, NULL);

	/* Twice, so that stacks are used again. */
	run_rightly();
	run_rightly();
	return tutex_fiber_stop_workers() || counter != 2L * FIBERS * TURNS;
}
