// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <tutex/calls.h>
#include <unistd.h>

#include "glibc.h"
#include "settings.h"

struct settings loaded_settings;

/* `tutex run` may be gone, and its process id reused: make sure of the file before writing. */
static bool is_tally(const char *path)
{
	static const char expected[] = "/memfd:" TALLY_MEMFD " (deleted)";
	char target[sizeof(expected)] = "";

	return readlink(path, target, sizeof(target)) > 0 &&
	       !memcmp(target, expected, sizeof(expected));
}

/* Not tutex_channel_map(): taking a lock must pass no cancellation point, nor our own mmap(). */
static struct tally *map_tally(const char *path)
{
	void *tally;
	long fd;

	if (!path || !is_tally(path))
		return NULL;
	fd = GLIBC(syscall)(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return NULL;

	tally = GLIBC(mmap)(NULL, sizeof(struct tally), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	GLIBC(syscall)(SYS_close, fd);
	return tally == MAP_FAILED ? NULL : tally;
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
	loaded_settings.tally = map_tally(getenv(ENV_TALLY));
	__atomic_store_n(&loaded_settings.loaded, true, __ATOMIC_RELEASE);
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
