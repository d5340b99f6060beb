// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Threads that meet at a barrier and add under a mutex. Takes the number of rounds. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 4

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static long rounds, total;

static void *work(void *unused)
{
	for (long round = 0; round < rounds; round++) {
		pthread_barrier_wait(&barrier);
		pthread_mutex_lock(&mutex);
		total += round;
		pthread_mutex_unlock(&mutex);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", total);
	return 0;
}
