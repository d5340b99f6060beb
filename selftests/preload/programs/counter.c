// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* For the sanitizers: a correct program, or with -DRACY one that has a data race. */
#include <pthread.h>
#include <stdio.h>

#define THREADS 4

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_finished = PTHREAD_COND_INITIALIZER;
static int total, finished;

static void *add(void *unused)
{
	for (int i = 0; i < 1000; i++) {
		pthread_mutex_lock(&outer);
		pthread_mutex_lock(&inner);
		total++;
		pthread_mutex_unlock(&outer);
		pthread_mutex_unlock(&inner);
	}
	pthread_mutex_lock(&outer);
	finished++;
	pthread_cond_signal(&all_finished);
	pthread_mutex_unlock(&outer);
#ifdef RACY
	finished++;
#endif
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	pthread_mutex_lock(&outer);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, add, NULL);
	while (finished < THREADS)
		pthread_cond_wait(&all_finished, &outer);
	pthread_mutex_unlock(&outer);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return printf("%d\n", total) < 0;
}
