// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <tutex/calls.h>
#include <unistd.h>

#include "../observe/channel.h"
#include "settings.h"

struct settings loaded_settings;

/* We may be inside a lock call, which must not be a cancellation point. */
static struct tally *map_tally(void)
{
	struct tally *tally;
	int cancel_state;
	size_t size;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	tally = tutex_channel_map(ENV_TALLY, TALLY_MEMFD, &size);
	pthread_setcancelstate(cancel_state, NULL);
	return tally;
}

void settings_load(void)
{
	const char *lock = getenv(ENV_LOCK);
	enum rung rung = lock ? rung_named(lock) : RUNG_MUTEX;
	int saved_errno = errno;

	/*
	 * This early there is one thread, and the defaults will do for now: a
	 * lock that was never contended looks the same on every rung.
	 */
	if (!environ)
		return;
	if (rung == RUNG_UNKNOWN)
		tutex_die(ENV_LOCK " must be spin, futex, hybrid or mutex");

	loaded_settings.rung = rung;
	loaded_settings.own_files = getenv(ENV_OWN_FILES);
	__atomic_store_n(&loaded_settings.loaded, true, __ATOMIC_RELEASE);

	/* Last, since another library may have wrapped open() or mmap() in a lock. */
	loaded_settings.tally = map_tally();
	errno = saved_errno;
}

/* Open the device before the program can change its root, its environment or its limits. */
static __attribute__((constructor)) void start(void)
{
	const char *problem = tutex_init();

	if (problem)
		tutex_die(problem);
	if (settings()->tally)
		__atomic_fetch_add(&settings()->tally->programs, 1, __ATOMIC_RELAXED);
}
