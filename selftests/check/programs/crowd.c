// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Eighteen threads share a counter. Two more have a bug that needs two preemptions.
 * Verdict: random
 * -DTORN: crash
 */
#include <assert.h>
#include <pthread.h>

#define N 20

static pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t phase_lock = PTHREAD_MUTEX_INITIALIZER;
static int counter, phase;

static int locked(pthread_mutex_t *lock, int *variable, int change)
{
	int value;

	pthread_mutex_lock(lock);
	value = *variable += change;
	pthread_mutex_unlock(lock);
	return value;
}

static void *worker(void *arg)
{
	for (int i = 0; i < 3; i++)
		locked(&counter_lock, &counter, 1);

	if ((long)arg == 7) {
#ifdef TORN
		locked(&phase_lock, &phase, 1);
		locked(&phase_lock, &phase, 1);
#else
		locked(&phase_lock, &phase, 2);
#endif
	} else if ((long)arg == 13) {
		int first = locked(&phase_lock, &phase, 0);
		int second = locked(&phase_lock, &phase, 0);

		assert(!(first == 1 && second == 2));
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
