// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A lock from one word, tutex_wait() and tutex_wake(). It has the three states
 * of Ulrich Drepper's "Futexes Are Tricky", so it enters the kernel only under
 * contention. Give this file to "tutex check" to try every schedule of it, or
 * of your changes to it.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <tutex.h>

#define THREADS 4
#define ROUNDS 100000

enum {
	FREE,
	HELD,
	CONTENDED /* held, and somebody may be asleep */
};

struct lock {
	atomic_uint state;
};

static void lock(struct lock *lock)
{
	unsigned int seen = FREE;

	if (atomic_compare_exchange_strong(&lock->state, &seen, HELD))
		return;

	/*
	 * If the owner unlocks between the exchange and the wait, the word is no
	 * longer CONTENDED and the wait returns at once: no wake can be lost.
	 */
	while (atomic_exchange(&lock->state, CONTENDED) != FREE)
		tutex_wait(&lock->state, CONTENDED, NULL, 0);
}

static void unlock(struct lock *lock)
{
	if (atomic_exchange(&lock->state, FREE) == CONTENDED)
		tutex_wake(&lock->state, 1, 0);
}

static struct lock counter_lock;
static long counter;

static void *count(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		lock(&counter_lock);
		counter++;
		unlock(&counter_lock);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, count, NULL))
			return 1;
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	printf("counted to %ld\n", counter);
}
