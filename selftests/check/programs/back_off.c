// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Two threads take two locks in opposite orders, and let go if the second is busy.
 * Verdict: random
 * -DNO_RANDOM_DELAY: livelock
 * -DKEEPS_FIRST: deadlock
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static int done;

static void *worker(void *arg)
{
	pthread_mutex_t *first = &locks[(long)arg], *second = &locks[!arg];

	pthread_mutex_lock(first);
	while (pthread_mutex_trylock(second)) {
#ifndef KEEPS_FIRST
		pthread_mutex_unlock(first);
#ifndef NO_RANDOM_DELAY
		usleep(rand() % 1000);
#endif
		pthread_mutex_lock(first);
#endif
	}
	done++;
	pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}
