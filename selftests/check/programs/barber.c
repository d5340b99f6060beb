// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The sleeping barber, with one chair to wait in.
 * Verdict: exhaustive
 * -DLEAVES_LOCKED: deadlock
 * -DLOOKS_UNLOCKED: data-race
 */
#include <pthread.h>
#include <semaphore.h>

static sem_t customers, barber_ready;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int waiting;

static void *barber(void *arg)
{
	for (;;) {
		sem_wait(&customers);
		pthread_mutex_lock(&mutex);
		waiting--;
		pthread_mutex_unlock(&mutex);
		sem_post(&barber_ready);
	}
}

static void *customer(void *arg)
{
#ifdef LOOKS_UNLOCKED
	if (waiting)
		return NULL;
#endif
	pthread_mutex_lock(&mutex);
	if (waiting) {
#ifndef LEAVES_LOCKED
		pthread_mutex_unlock(&mutex);
#endif
		return NULL;
	}
	waiting++;
	sem_post(&customers);
	pthread_mutex_unlock(&mutex);
	sem_wait(&barber_ready);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	sem_init(&customers, 0, 0);
	sem_init(&barber_ready, 0, 0);
	pthread_create(&threads[0], NULL, barber, NULL);
	pthread_detach(threads[0]);
	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, customer, (void *)i);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
