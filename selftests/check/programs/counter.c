// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Two threads add to a counter.
 * Verdict: exhaustive
 * -DNO_LOCK: data-race
 * -DNO_LOCK -DTURNS=1000000: data-race
 * -DNO_LOCK -DTURNS=1000000 -DVOLATILE: data-race
 * -DOWN_LOCK: data-race
 * -DNO_JOIN: data-race
 */
#include <pthread.h>
#include <stdio.h>

#ifndef TURNS
#define TURNS 3
#endif

#ifdef VOLATILE
static volatile int counter;
#else
static int counter;
#endif
static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };

static void *add(void *arg)
{
#ifdef OWN_LOCK
	pthread_mutex_t *lock = &locks[(long)arg];
#else
	pthread_mutex_t *lock = &locks[0];
#endif

	for (int i = 0; i < TURNS; i++) {
#ifdef NO_LOCK
		counter = counter + 1;
#else
		pthread_mutex_lock(lock);
		counter = counter + 1;
		pthread_mutex_unlock(lock);
#endif
	}
	return NULL;
}

int main(void)
{
	pthread_t a, b;

	pthread_create(&a, NULL, add, (void *)0);
	pthread_create(&b, NULL, add, (void *)1);
	pthread_join(a, NULL);
#ifndef NO_JOIN
	pthread_join(b, NULL);
#endif
	printf("counter = %d\n", counter);
}
