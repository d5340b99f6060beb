// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A thread uses what its creator sets up after starting it.
 * Verdict: bounded
 * -DNO_WAIT: crash
 * -DNO_FLAG: lost-wakeup
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static int *state;

static void *child(void *arg)
{
	pthread_mutex_lock(&mutex);
#if defined(NO_FLAG)
	pthread_cond_wait(&ready, &mutex);
#elif !defined(NO_WAIT)
	while (!state)
		pthread_cond_wait(&ready, &mutex);
#endif
	printf("state %d\n", *state);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, child, NULL);
	pthread_mutex_lock(&mutex);
	state = calloc(1, sizeof(*state));
	pthread_cond_signal(&ready);
	pthread_mutex_unlock(&mutex);
	pthread_join(thread, NULL);
}
