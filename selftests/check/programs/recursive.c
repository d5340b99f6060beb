// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A function that holds a mutex calls another that takes it.
 * Verdict: exhaustive
 * -DNORMAL: deadlock
 * -DNORMAL -DMAIN_UNLOCKS: misuse
 */
#include <assert.h>
#include <pthread.h>

#ifdef NORMAL
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#else
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
#endif
static int total;

static void add(int levels)
{
	pthread_mutex_lock(&mutex);
	if (levels)
		add(levels - 1);
	total++;
	pthread_mutex_unlock(&mutex);
}

static void *worker(void *arg)
{
	add(2);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

#ifdef MAIN_UNLOCKS
	pthread_mutex_unlock(&mutex);
#endif
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	assert(total == 6);
}
