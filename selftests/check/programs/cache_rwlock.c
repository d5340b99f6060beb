// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A cache that is filled on a miss, under a reader-writer lock.
 * Verdict: exhaustive
 * -DFILLS_AS_READER: data-race
 * -DUPGRADES: deadlock
 * -DNO_SECOND_LOOK: crash
 */
#include <assert.h>
#include <pthread.h>

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static int cached, fills;

static void *look_up(void *arg)
{
	pthread_rwlock_rdlock(&rwlock);
	if (!cached) {
#ifndef FILLS_AS_READER
#ifndef UPGRADES
		pthread_rwlock_unlock(&rwlock);
#endif
		pthread_rwlock_wrlock(&rwlock);
#endif
#ifndef NO_SECOND_LOOK
		if (!cached)
#endif
			cached = 42 + fills++;
	}
	assert(cached == 42);
	pthread_rwlock_unlock(&rwlock);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, look_up, (void *)i);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
