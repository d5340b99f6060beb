// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each thread averages its neighbours, between POSIX barriers.
 * Verdict: exhaustive
 * -DONE_BARRIER: data-race
 * -DWRONG_COUNT: deadlock
 */
#include <pthread.h>

#define N 3

static pthread_barrier_t barrier;
static double cells[N] = { 0, 3, 9 };

static void *worker(void *arg)
{
	long i = (long)arg;

	for (int round = 0; round < 2; round++) {
		double next = (cells[(i + 1) % N] + cells[(i + N - 1) % N]) / 2;

		pthread_barrier_wait(&barrier);
		cells[i] = next;
#ifndef ONE_BARRIER
		pthread_barrier_wait(&barrier);
#endif
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N];

#ifdef WRONG_COUNT
	pthread_barrier_init(&barrier, NULL, N + 1);
#else
	pthread_barrier_init(&barrier, NULL, N);
#endif
	for (long i = 0; i < N; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < N; i++)
		pthread_join(threads[i], NULL);
}
