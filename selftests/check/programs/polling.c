// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A thread polls a flag under a mutex.
 * Verdict: exhaustive
 * -DNEVER_SET: deadlock
 * -DSLEEPS_LOCKED: deadlock
 */
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool open_for_business;

static void *poller(void *arg)
{
	pthread_mutex_lock(&mutex);
	while (!open_for_business) {
#ifndef SLEEPS_LOCKED
		pthread_mutex_unlock(&mutex);
#endif
		usleep(1000);
#ifndef SLEEPS_LOCKED
		pthread_mutex_lock(&mutex);
#endif
	}
	pthread_mutex_unlock(&mutex);
	return NULL;
}

static void *opener(void *arg)
{
	pthread_mutex_lock(&mutex);
#ifndef NEVER_SET
	open_for_business = true;
#endif
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

	pthread_create(&threads[0], NULL, poller, NULL);
	pthread_create(&threads[1], NULL, opener, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}
