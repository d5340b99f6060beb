/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Each program is built twice: on libtutex, and with -DPOSIX on glibc's locks. */
#ifndef SELFTESTS_PROFILE_LOCKS_H
#define SELFTESTS_PROFILE_LOCKS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../support/support.h"

#ifdef POSIX
#define mutex_t pthread_mutex_t
#define cond_t pthread_cond_t
#define rwlock_t pthread_rwlock_t
#define lock pthread_mutex_lock
#define unlock pthread_mutex_unlock
#define trylock(mutex) (!pthread_mutex_trylock(mutex))
#define timedlock(mutex, deadline) pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, deadline)
#define cond_wait pthread_cond_wait
#define cond_signal pthread_cond_signal
#define rdlock pthread_rwlock_rdlock
#define wrlock pthread_rwlock_wrlock
#define timedwrlock(rwlock, deadline) pthread_rwlock_clockwrlock(rwlock, CLOCK_MONOTONIC, deadline)
#define rdunlock pthread_rwlock_unlock
#define wrunlock pthread_rwlock_unlock

static inline void rwlock_init(rwlock_t *rwlock, bool prefer_readers)
{
	pthread_rwlockattr_t attributes;

	pthread_rwlockattr_init(&attributes);
	if (!prefer_readers)
		pthread_rwlockattr_setkind_np(&attributes,
					      PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(rwlock, &attributes);
}
#else
#include <tutex.h>

#define mutex_t tutex_mutex_t
#define cond_t tutex_cond_t
#define rwlock_t tutex_rwlock_t
#define lock tutex_mutex_lock
#define unlock tutex_mutex_unlock
#define trylock tutex_mutex_trylock
#define timedlock(mutex, deadline) tutex_mutex_timedlock(mutex, deadline, 0)
#define cond_wait tutex_cond_wait
#define cond_signal tutex_cond_signal
#define rdlock tutex_rwlock_rdlock
#define wrlock tutex_rwlock_wrlock
#define timedwrlock(rwlock, deadline) tutex_rwlock_timedwrlock(rwlock, deadline, 0)
#define rdunlock tutex_rwlock_rdunlock
#define wrunlock tutex_rwlock_wrunlock

static inline void rwlock_init(rwlock_t *rwlock, bool prefer_readers)
{
	tutex_rwlock_init(rwlock, prefer_readers ? TUTEX_RWLOCK_PREFER_READERS : 0);
}
#endif

/* A function that the tests look for in stacks. */
#define noinline __attribute__((__noinline__))

struct scenario {
	const char *name;
	void (*run)(void);
};

#define SCENARIO(function)          \
	{                           \
#function, function \
	}

/* Run each scenario that the command line names. */
static inline int run_scenarios(const struct scenario *scenarios, char **argv)
{
	while (*++argv) {
		const struct scenario *scenario = scenarios;

		while (scenario->name && strcmp(scenario->name, *argv) != 0)
			scenario++;
		must(scenario->name);
		scenario->run();
	}
	return 0;
}

#endif /* SELFTESTS_PROFILE_LOCKS_H */
