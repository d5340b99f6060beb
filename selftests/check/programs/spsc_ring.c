// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lamport's ring for one producer and one consumer.
 * Verdict: bounded
 * -DRELAXED: data-race
 * -DOFF_BY_ONE: crash
 */
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define SIZE 2
#ifdef RELAXED
#define PUBLISH memory_order_relaxed
#else
#define PUBLISH memory_order_release
#endif
#ifdef OFF_BY_ONE
#define ROOM (SIZE + 1)
#else
#define ROOM SIZE
#endif

static int slots[SIZE];
static atomic_int written, consumed;

static void *producer(void *arg)
{
	for (int i = 0; i < 3; i++) {
		while (i - atomic_load_explicit(&consumed, memory_order_acquire) == ROOM)
			sched_yield();
		slots[i % SIZE] = i;
		atomic_store_explicit(&written, i + 1, PUBLISH);
	}
	return NULL;
}

static void *consumer(void *arg)
{
	for (int i = 0; i < 3; i++) {
		while (atomic_load_explicit(&written, memory_order_acquire) == i)
			sched_yield();
		assert(slots[i % SIZE] == i);
		atomic_store_explicit(&consumed, i + 1, memory_order_release);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

	pthread_create(&threads[0], NULL, producer, NULL);
	pthread_create(&threads[1], NULL, consumer, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}
