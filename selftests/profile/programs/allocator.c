// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A malloc with two locks, which threads fight over while the program forks. It has one inversion. */
#include <unistd.h>

#include "locks.h"

static mutex_t arena, bins;
static bool stop;

void *__libc_malloc(size_t size);

/* For a JIT. After this, the program's unwinder takes a pthread mutex. */
void __register_frame(void *frames);

void *malloc(size_t size)
{
	void *memory;

	lock(&arena);
	lock(&bins);
	memory = __libc_malloc(size);
	unlock(&bins);
	unlock(&arena);
	return memory;
}

static noinline void trim(void)
{
	lock(&bins);
	lock(&arena);
	unlock(&arena);
	unlock(&bins);
}

static void before_fork(void)
{
	lock(&arena);
}

static void after_fork(void)
{
	unlock(&arena);
}

/* Each new lock changes the graph of orders. */
static long allocate(void *unused)
{
	mutex_t own = { 0 };
	void *memory;

	lock(&own);
	memory = malloc(1);
	__asm__ volatile("" : : "r"(memory) : "memory"); /* or the compiler drops the call */
	free(memory);
	unlock(&own);
	return 0;
}

static long keep_allocating(void *unused)
{
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED))
		allocate(NULL);
	return 0;
}

int main(void)
{
	static uint32_t no_frames[] = { 12, 0, 0x7c010001, 0x10, 0 }; /* one entry of .eh_frame */
	struct timespec now = deadline_in(CLOCK_MONOTONIC, MILLISECOND);
	struct call calls[3];

	__register_frame(no_frames);
	allocate(NULL);
	trim();

	/* One sure wait, inside the allocator's lock. */
	lock(&arena);
	must(timedlock(&arena, &now));
	unlock(&arena);

	must(!pthread_atfork(before_fork, after_fork, after_fork));
	for (int i = 0; i < 3; i++)
		call_start(&calls[i], keep_allocating, NULL);
	for (int i = 0; i < 30; i++)
		must(!child_finish(child_start(allocate, NULL)));
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (int i = 0; i < 3; i++)
		call_finish(&calls[i]);
	return 0;
}
