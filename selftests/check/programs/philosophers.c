// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Seven dining philosophers. The last takes the forks in the other order.
 * Verdict: exhaustive
 * -DALL_LEFT_FIRST: deadlock
 * -DALL_LEFT_FIRST -DN=5: deadlock
 * -DONE_FORK: data-race
 */
#include <pthread.h>
#include <stdio.h>

#ifndef N
#define N 7
#endif

static pthread_mutex_t forks[N];
static int uses[N];

static void *philosopher(void *arg)
{
	long left = (long)arg, right = (left + 1) % N;
#ifdef ALL_LEFT_FIRST
	long first = left, second = right;
#else
	long first = left < right ? left : right, second = left + right - first;
#endif

	pthread_mutex_lock(&forks[first]);
#ifndef ONE_FORK
	pthread_mutex_lock(&forks[second]);
#endif
	uses[left]++;
	uses[right]++;
	printf("%ld eats\n", left);
#ifndef ONE_FORK
	pthread_mutex_unlock(&forks[second]);
#endif
	pthread_mutex_unlock(&forks[first]);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];

	for (int i = 0; i < N; i++)
		pthread_mutex_init(&forks[i], NULL);
	for (long i = 0; i < N; i++)
		pthread_create(&threads[i], NULL, philosopher, (void *)i);
	for (int i = 0; i < N; i++)
		pthread_join(threads[i], NULL);
}
