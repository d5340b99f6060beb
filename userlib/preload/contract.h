/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `tutex run` and the preload library agree on. */
#ifndef PRELOAD_CONTRACT_H
#define PRELOAD_CONTRACT_H

#include <stdint.h>
#include <string.h>

#define PRELOAD_FILE "libtutex-preload.so"

/* The settings travel in the environment, and so reach every descendant. */
#define ENV_LOCK "TUTEX_RUN_LOCK" /* a rung's name */
#define ENV_OWN_FILES "TUTEX_RUN_OWN_FILES" /* set: no outsider maps the shared files */
#define ENV_TALLY "TUTEX_RUN_TALLY" /* the path in /proc of a memfd that holds a struct tally */

#define TALLY_MEMFD "tutex-run-tally"

enum rung {
	RUNG_MUTEX,
	RUNG_HYBRID,
	RUNG_FUTEX,
	RUNG_SPIN,
	RUNG_UNKNOWN
};

static inline enum rung rung_named(const char *name)
{
	static const char *const names[] = {
		[RUNG_MUTEX] = "mutex",
		[RUNG_HYBRID] = "hybrid",
		[RUNG_FUTEX] = "futex",
		[RUNG_SPIN] = "spin",
	};
	enum rung rung = 0;

	while (rung < RUNG_UNKNOWN && strcmp(name, names[rung]) != 0)
		rung++;
	return rung;
}

enum side {
	SIDE_MODULE,
	SIDE_LINUX,
	SIDES
};

enum call_kind {
	CALL_WAIT,
	CALL_WAKE,
	CALL_REQUEUE,
	CALL_ACQUIRE,
	CALL_RELEASE,
	CALL_PI,
	CALL_KINDS
};

struct tally {
	uint64_t calls[CALL_KINDS][SIDES];
	uint64_t glibc_calls;
	uint64_t programs;
};

#endif /* PRELOAD_CONTRACT_H */
