// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Peterson's algorithm.
 * Verdict: exhaustive
 * -DRELEASE_ACQUIRE: data-race
 * -DKEEPS_TURN: data-race
 */
#include <pthread.h>
#include <stdatomic.h>

#ifdef RELEASE_ACQUIRE
#define STORE memory_order_release
#define LOAD memory_order_acquire
#else
#define STORE memory_order_seq_cst
#define LOAD memory_order_seq_cst
#endif

static atomic_int wants[2], turn;
static int counter;

static void *worker(void *arg)
{
	int me = (long)arg, other = 1 - me;

	atomic_store_explicit(&wants[me], 1, STORE);
#ifdef KEEPS_TURN
	atomic_store_explicit(&turn, me, STORE);
#else
	atomic_store_explicit(&turn, other, STORE);
#endif
	while (atomic_load_explicit(&wants[other], LOAD) &&
	       atomic_load_explicit(&turn, LOAD) == other)
		;
	counter++;
	atomic_store_explicit(&wants[me], 0, STORE);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}
