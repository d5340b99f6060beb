// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A flag under a POSIX mutex and condition variable. */
#include <pthread.h>
#include <stdbool.h>

struct lock {
	pthread_mutex_t mutex;
	pthread_cond_t freed;
	bool held;
};

void lock(struct lock *l)
{
	pthread_mutex_lock(&l->mutex);
	while (l->held)
		pthread_cond_wait(&l->freed, &l->mutex);
	l->held = true;
	pthread_mutex_unlock(&l->mutex);
}

void unlock(struct lock *l)
{
	pthread_mutex_lock(&l->mutex);
	l->held = false;
	pthread_cond_signal(&l->freed);
	pthread_mutex_unlock(&l->mutex);
}
