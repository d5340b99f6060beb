// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A bounded buffer with a mutex and two condition variables.
 * Verdict: bounded
 * -DIF_FOR_WHILE: crash
 * -DONE_CONDITION: lost-wakeup
 * -DNO_SIGNAL: lost-wakeup
 */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
#ifdef ONE_CONDITION
#define emptied filled
#else
static pthread_cond_t emptied = PTHREAD_COND_INITIALIZER;
#endif
static int buffer, count;

static void *producer(void *arg)
{
	for (int i = 0; i < 2; i++) {
		pthread_mutex_lock(&mutex);
		while (count == 1)
			pthread_cond_wait(&emptied, &mutex);
		buffer = i;
		count++;
		pthread_cond_signal(&filled);
		pthread_mutex_unlock(&mutex);
	}
	return NULL;
}

static void *consumer(void *arg)
{
	pthread_mutex_lock(&mutex);
#ifdef IF_FOR_WHILE
	if (count == 0)
#else
	while (count == 0)
#endif
		pthread_cond_wait(&filled, &mutex);
	assert(count == 1);
	printf("got %d\n", buffer);
	count--;
#ifndef NO_SIGNAL
	pthread_cond_signal(&emptied);
#endif
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	pthread_create(&threads[0], NULL, producer, NULL);
	pthread_create(&threads[1], NULL, consumer, NULL);
	pthread_create(&threads[2], NULL, consumer, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
