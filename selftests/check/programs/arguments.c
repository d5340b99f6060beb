// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each thread gets a number, and returns its square.
 * Verdict: exhaustive
 * -DSHARES_INDEX: data-race
 * -DRETURNS_LOCAL: use-after-free
 * -DJOINS_TWICE: misuse
 */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

static void *square(void *arg)
{
	int number = *(int *)arg;
#ifdef RETURNS_LOCAL
	int local, *result = &local;
#else
	int *result = malloc(sizeof(*result));
#endif

	*result = number * number;
	return result;
}

int main(void)
{
	pthread_t threads[3];
	int numbers[3], sum = 0;

	for (int i = 0; i < 3; i++) {
		numbers[i] = i;
#ifdef SHARES_INDEX
		pthread_create(&threads[i], NULL, square, &i);
#else
		pthread_create(&threads[i], NULL, square, &numbers[i]);
#endif
	}
	for (int i = 0; i < 3; i++) {
		void *result;

		pthread_join(threads[i], &result);
		sum += *(int *)result;
	}
#ifdef JOINS_TWICE
	pthread_join(threads[0], NULL);
#endif
	assert(sum == 5);
}
