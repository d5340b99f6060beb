// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each thread has its own buffer, under a key that is made once.
 * Verdict: exhaustive
 * -DFLAG_FOR_ONCE: data-race
 * -DSTATIC_BUFFER: data-race
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static atomic_int freed;

static void drop(void *buffer)
{
	free(buffer);
	freed++;
}

static void make_key(void)
{
	pthread_key_create(&key, drop);
}

static char *my_buffer(void)
{
#ifdef FLAG_FOR_ONCE
	static atomic_bool started;

	if (!atomic_exchange(&started, true))
		make_key();
#else
	pthread_once(&once, make_key);
#endif
	if (!pthread_getspecific(key))
		pthread_setspecific(key, malloc(16));
#ifdef STATIC_BUFFER
	static char buffer[16];

	return buffer;
#else
	return pthread_getspecific(key);
#endif
}

static void *worker(void *arg)
{
	snprintf(my_buffer(), 16, "%ld", (long)arg);
	assert(strtol(my_buffer(), NULL, 10) == (long)arg);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	assert(freed == 3);
}
