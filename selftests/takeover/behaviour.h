/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Each test is a process of its own, and starts with the takeover loaded and off. */
#ifndef TUTEX_TAKEOVER_BEHAVIOUR_H
#define TUTEX_TAKEOVER_BEHAVIOUR_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../support/device.h"
#include "../support/takeover.h"
#include "kselftest.h"

/* A test fails by must(), and is skipped by exit(KSFT_SKIP). A table of them ends with {}. */
struct test {
	const char *name;
	void (*run)(void);
};

#define NAMED(function) .name = #function, .run = function

extern const struct test call_tests[], switching_tests[];

/* A wait for 0 on a private word, for call_start(). */
long wait_on(void *word);
long wake(const void *word, int count);

/* The waiters of @word, in whichever table they are. */
long waiters(const void *word);

/* Start @function, which must wait on @word, and return once it does. */
void start_waiter(struct call *call, long (*function)(void *), void *word);

#endif /* TUTEX_TAKEOVER_BEHAVIOUR_H */
