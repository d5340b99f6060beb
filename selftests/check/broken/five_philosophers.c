// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each takes the left fork first, and then the one plate. It takes all five to deadlock.
 * Verdict: deadlock
 */
#include <pthread.h>

#define CHECK_THREADS 5

int check_thread(void);

struct lock {
	pthread_mutex_t forks[CHECK_THREADS], plate;
};

void lock(struct lock *l)
{
	pthread_mutex_lock(&l->forks[check_thread()]);
	pthread_mutex_lock(&l->forks[(check_thread() + 1) % CHECK_THREADS]);
	pthread_mutex_lock(&l->plate);
}

void unlock(struct lock *l)
{
	pthread_mutex_unlock(&l->forks[(check_thread() + 1) % CHECK_THREADS]);
	pthread_mutex_unlock(&l->forks[check_thread()]);
	pthread_mutex_unlock(&l->plate);
}
