// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Links libtutex.so. A pthread lock belongs to a thread, so a fiber that waits for one must keep
 * its worker: were it to park, the next fiber would pass for the owner.
 */
#include <tutex.h>

#include "../../support/support.h"

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static bool overtaken;

static void *overtake(void *unused)
{
	overtaken = true;
	return NULL;
}

static int wait_for_mutex(const struct timespec *deadline)
{
	return pthread_mutex_timedlock(&mutex, deadline);
}

static int wait_to_read(const struct timespec *deadline)
{
	return pthread_rwlock_timedrdlock(&rwlock, deadline);
}

static int wait_to_write(const struct timespec *deadline)
{
	return pthread_rwlock_timedwrlock(&rwlock, deadline);
}

static int wait_for_signal(const struct timespec *deadline)
{
	pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&own);
	return pthread_cond_timedwait(&cond, &own, deadline);
}

static void *time_out_on_each(void *unused)
{
	int (*const waits[])(const struct timespec *) = { wait_for_mutex, wait_to_read,
							  wait_to_write, wait_for_signal };

	must(!tutex_fiber_spawn(NULL, NULL, overtake, NULL));
	for (size_t i = 0; i < sizeof(waits) / sizeof(*waits); i++) {
		struct timespec soon = deadline_in(CLOCK_REALTIME, 5 * MILLISECOND);

		must(waits[i](&soon) && !overtaken && tutex_fiber_self());
	}
	return NULL;
}

int main(void)
{
	pthread_mutex_lock(&mutex);
	pthread_rwlock_wrlock(&rwlock);
	must(!tutex_fiber_start_workers(1, 0));
	must(!tutex_fiber_spawn(NULL, NULL, time_out_on_each, NULL));
	return tutex_fiber_stop_workers() || !overtaken;
}
