// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A mutex and two condition variables make a bounded queue. Three producers
 * each put in the numbers 1 to 1000, and the main thread adds them all up.
 */
#include <error.h>
#include <pthread.h>
#include <stdio.h>
#include <tutex.h>

#define PRODUCERS 3
#define ITEMS 1000
#define CAPACITY 8

/* Zeroed memory is ready for use. */
static tutex_mutex_t mutex;
static tutex_cond_t not_full, not_empty;

static int slots[CAPACITY];
static unsigned int added, taken;

static void put(int item)
{
	tutex_mutex_lock(&mutex);
	/* A loop, since another producer can fill the slot before we have the mutex again. */
	while (added - taken == CAPACITY)
		tutex_cond_wait(&not_full, &mutex);
	slots[added++ % CAPACITY] = item;
	tutex_mutex_unlock(&mutex);
	tutex_cond_signal(&not_empty);
}

static int take(void)
{
	int item;

	tutex_mutex_lock(&mutex);
	while (added == taken)
		tutex_cond_wait(&not_empty, &mutex);
	item = slots[taken++ % CAPACITY];
	tutex_mutex_unlock(&mutex);
	tutex_cond_signal(&not_full);
	return item;
}

static void *produce(void *unused)
{
	for (int item = 1; item <= ITEMS; item++)
		put(item);
	return NULL;
}

int main(void)
{
	pthread_t producers[PRODUCERS];
	long sum = 0;

	for (int i = 0; i < PRODUCERS; i++) {
		if (pthread_create(&producers[i], NULL, produce, NULL))
			error(1, 0, "cannot start a thread");
	}
	for (int i = 0; i < PRODUCERS * ITEMS; i++)
		sum += take();
	for (int i = 0; i < PRODUCERS; i++)
		pthread_join(producers[i], NULL);

	printf("the sum is %ld\n", sum);
}
