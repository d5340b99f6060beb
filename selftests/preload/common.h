/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * These programs do not link tutex. Each must pass as it is, which shows
 * that it asks for what glibc does, and then with each preload library.
 */
#ifndef SELFTESTS_PRELOAD_COMMON_H
#define SELFTESTS_PRELOAD_COMMON_H

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../support/support.h"
#include "kselftest_harness.h"

#define PAGE 4096
#define ROUNDS 2000

static const struct timespec long_ago = { .tv_sec = -1 };
static const struct timespec malformed = { .tv_nsec = SECOND };

/* The rung that `tutex run` was given, or NULL without it. */
static inline const char *rung(void)
{
	return getenv("TUTEX_RUN_LOCK");
}

static inline long or_errno(long ret)
{
	return ret < 0 ? -errno : ret;
}

/* Start @call, and wait until it sleeps. */
static inline void call_until_asleep(struct call *call, long (*function)(void *), void *argument)
{
	call_start(call, function, argument);
	must(eventually(is_asleep(__atomic_load_n(&call->tid, __ATOMIC_ACQUIRE))));
}

static inline long on_another_thread(long (*function)(void *), void *argument)
{
	struct call call;

	call_start(&call, function, argument);
	return call_finish(&call);
}

/* Run @function in this process and in a child at once. True if both return 0. */
static inline bool in_two_processes(long (*function)(void *), void *argument)
{
	pid_t child = child_start(function, argument);

	return !function(argument) && !child_finish(child);
}

static inline void in_four_threads(long (*function)(void *), void *argument)
{
	struct call calls[4];

	for (int i = 0; i < 4; i++)
		call_start(&calls[i], function, argument);
	for (int i = 0; i < 4; i++)
		must(!call_finish(&calls[i]));
}

/* An increment that loses updates unless a lock protects it. */
static inline void add_slowly(long *counter)
{
	long old = *(volatile long *)counter;

	if (old % 256 == 0)
		nap(MICROSECOND);
	*(volatile long *)counter = old + 1;
}

static inline void *map_file(int fd)
{
	void *memory = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	must(memory != MAP_FAILED);
	return memory;
}

/* Zeroed memory that any process could map. Programs that we start inherit *@fd. */
static inline void *file_memory(int *fd)
{
	*fd = memfd_create("shared", 0);
	must(*fd >= 0 && !ftruncate(*fd, PAGE));
	return map_file(*fd);
}

static inline void init_mutex(pthread_mutex_t *mutex, int type, int shared, int robust,
			      int protocol)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_settype(&attr, type);
	pthread_mutexattr_setpshared(&attr, shared);
	pthread_mutexattr_setrobust(&attr, robust);
	pthread_mutexattr_setprotocol(&attr, protocol);
	must(!pthread_mutex_init(mutex, &attr));
}

static inline void init_cond(pthread_cond_t *cond, int shared, clockid_t clock)
{
	pthread_condattr_t attr;

	pthread_condattr_init(&attr);
	pthread_condattr_setpshared(&attr, shared);
	pthread_condattr_setclock(&attr, clock);
	must(!pthread_cond_init(cond, &attr));
}

static inline void init_rwlock(pthread_rwlock_t *rwlock, int shared, int kind)
{
	pthread_rwlockattr_t attr;

	pthread_rwlockattr_init(&attr);
	pthread_rwlockattr_setpshared(&attr, shared);
	pthread_rwlockattr_setkind_np(&attr, kind);
	must(!pthread_rwlock_init(rwlock, &attr));
}

/* Two players take turns, each waiting for the other's move. */
struct game {
	pthread_mutex_t mutex;
	pthread_cond_t cond;
	int players, moves;
};

static inline long play(void *argument)
{
	struct game *game = argument;
	int me;

	must(!pthread_mutex_lock(&game->mutex));
	me = game->players++;
	for (int i = 0; i < 100; i++) {
		while (game->moves % 2 != me)
			must(!pthread_cond_wait(&game->cond, &game->mutex));
		game->moves++;
		must(!pthread_cond_signal(&game->cond));
	}
	return pthread_mutex_unlock(&game->mutex);
}

#endif /* SELFTESTS_PRELOAD_COMMON_H */
