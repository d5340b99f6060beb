// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A reusable barrier, from a mutex and a condition variable.
 * Verdict: bounded
 * -DSIGNAL_ONE: lost-wakeup
 * -DNO_GENERATION: lost-wakeup
 */
#include <assert.h>
#include <pthread.h>

#define N 3

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_here = PTHREAD_COND_INITIALIZER;
static int arrived, generation, finished[2][N];

static void barrier(void)
{
	int mine;

	pthread_mutex_lock(&mutex);
	mine = generation;
	if (++arrived == N) {
		arrived = 0;
		generation++;
#ifdef SIGNAL_ONE
		pthread_cond_signal(&all_here);
#else
		pthread_cond_broadcast(&all_here);
#endif
	}
#ifdef NO_GENERATION
	while (arrived)
#else
	while (generation == mine)
#endif
		pthread_cond_wait(&all_here, &mutex);
	pthread_mutex_unlock(&mutex);
}

static void *worker(void *arg)
{
	for (int round = 0; round < 2; round++) {
		finished[round][(long)arg] = 1;
		barrier();
		assert(finished[round][((long)arg + 1) % N]);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N];

	for (long i = 0; i < N; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < N; i++)
		pthread_join(threads[i], NULL);
}
