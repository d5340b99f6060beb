// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Dijkstra's philosophers, as Tanenbaum gives them: a state and a semaphore each.
 * Verdict: exhaustive
 * -DFORGETS_NEIGHBOUR: deadlock
 * -DTESTS_ONE_SIDE: crash
 */
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>

#define N 3
#define LEFT ((i + N - 1) % N)
#define RIGHT ((i + 1) % N)

static enum {
	THINKING,
	HUNGRY,
	EATING
} state[N];
static sem_t mutex, may_eat[N];

static void test(long i)
{
#ifdef TESTS_ONE_SIDE
	if (state[i] == HUNGRY && state[LEFT] != EATING) {
#else
	if (state[i] == HUNGRY && state[LEFT] != EATING && state[RIGHT] != EATING) {
#endif
		state[i] = EATING;
		sem_post(&may_eat[i]);
	}
}

static void *philosopher(void *arg)
{
	long i = (long)arg;

	sem_wait(&mutex);
	state[i] = HUNGRY;
	test(i);
	sem_post(&mutex);
	sem_wait(&may_eat[i]);

	sem_wait(&mutex);
	assert(state[LEFT] != EATING && state[RIGHT] != EATING);
	state[i] = THINKING;
	test(LEFT);
#ifndef FORGETS_NEIGHBOUR
	test(RIGHT);
#endif
	sem_post(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];

	sem_init(&mutex, 0, 1);
	for (int i = 0; i < N; i++)
		sem_init(&may_eat[i], 0, 0);
	for (long i = 0; i < N; i++)
		pthread_create(&threads[i], NULL, philosopher, (void *)i);
	for (int i = 0; i < N; i++)
		pthread_join(threads[i], NULL);
}
