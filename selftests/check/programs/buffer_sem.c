// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A bounded buffer with three semaphores.
 * Verdict: exhaustive
 * -DMUTEX_FIRST: deadlock
 * -DNO_MUTEX: data-race
 */
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>

#define SIZE 2

static sem_t empty, full, mutex;
static int buffer[SIZE], in, out, sum;

static void *producer(void *arg)
{
	for (int i = 1; i <= 2; i++) {
		sem_wait(&empty);
		sem_wait(&mutex);
		buffer[in] = i;
		in = (in + 1) % SIZE;
		sem_post(&mutex);
		sem_post(&full);
	}
	return NULL;
}

static void *consumer(void *arg)
{
	for (int i = 0; i < 4; i++) {
#ifdef MUTEX_FIRST
		sem_wait(&mutex);
		sem_wait(&full);
#else
		sem_wait(&full);
		sem_wait(&mutex);
#endif
		sum += buffer[out];
		out = (out + 1) % SIZE;
		sem_post(&mutex);
		sem_post(&empty);
	}
	assert(sum == 6);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	sem_init(&empty, 0, SIZE);
	sem_init(&full, 0, 0);
#ifdef NO_MUTEX
	sem_init(&mutex, 0, 2);
#else
	sem_init(&mutex, 0, 1);
#endif
	pthread_create(&threads[0], NULL, producer, NULL);
	pthread_create(&threads[1], NULL, producer, NULL);
	pthread_create(&threads[2], NULL, consumer, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
