// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A spinning barrier that reverses its sense.
 * Verdict: exhaustive
 * -DRESETS_LATE: deadlock
 * -DRELAXED: data-race
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifdef RELAXED
#define ORDER memory_order_relaxed
#else
#define ORDER memory_order_seq_cst
#endif

static atomic_int missing = 2, sense;
static int finished[2][2];

static void barrier(int mine)
{
	if (atomic_fetch_sub(&missing, 1) == 1) {
#ifdef RESETS_LATE
		sense = mine;
		missing = 2;
#else
		missing = 2;
		sense = mine;
#endif
	}
	while (atomic_load_explicit(&sense, ORDER) != mine)
		;
}

static void *worker(void *arg)
{
	for (int round = 0; round < 2; round++) {
		finished[round][(long)arg] = 1;
		barrier(!round);
		assert(finished[round][!arg]);
	}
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
