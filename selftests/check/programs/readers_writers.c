// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Courtois's readers and writers, with semaphores.
 * Verdict: exhaustive
 * -DONLY_A_MUTEX: impossible
 * -DFIRST_READER_SKIPS: data-race
 * -DLAST_READER_KEEPS: deadlock
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

static sem_t mutex, room;
static int readers, data;
static atomic_int reading;

static void *reader(void *arg)
{
#ifdef ONLY_A_MUTEX
	sem_wait(&room);
#else
	sem_wait(&mutex);
#ifdef FIRST_READER_SKIPS
	if (readers++ == 1)
#else
	if (++readers == 1)
#endif
		sem_wait(&room);
	sem_post(&mutex);
#endif

	reading++;
	printf("read %d\n", data);
#ifdef TUTEX_CHECK
	check_possible(reading == 2);
#endif
	reading--;

#ifdef ONLY_A_MUTEX
	sem_post(&room);
#else
	sem_wait(&mutex);
	readers--;
#ifndef LAST_READER_KEEPS
	if (readers == 0)
		sem_post(&room);
#endif
	sem_post(&mutex);
#endif
	return NULL;
}

static void *writer(void *arg)
{
	sem_wait(&room);
	data++;
	sem_post(&room);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	sem_init(&mutex, 0, 1);
	sem_init(&room, 0, 1);
	pthread_create(&threads[0], NULL, reader, NULL);
	pthread_create(&threads[1], NULL, reader, NULL);
	pthread_create(&threads[2], NULL, writer, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
