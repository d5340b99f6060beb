// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: traced futex|mutex
 *
 * Built with -finstrument-functions, it prints the address of every function
 * that a contended lock and its unlock enter. They are the library's first calls.
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <tutex.h>

#include "../../support/support.h"

#define UNTRACED __attribute__((no_instrument_function))

static tutex_futex_t futex;
static tutex_mutex_t mutex;
static bool use_mutex;
static __thread bool tracing;

void __cyg_profile_func_enter(void *function, void *caller);

UNTRACED void __cyg_profile_func_enter(void *function, void *caller)
{
	if (tracing)
		printf("%p\n", function);
}

static long lock(void *unused)
{
	tracing = true;
	use_mutex ? tutex_mutex_lock(&mutex) : tutex_futex_lock(&futex);
	tracing = false;
	return 0;
}

int main(int argc, char **argv)
{
	struct call waiter;

	use_mutex = !strcmp(argv[1], "mutex");
	lock(NULL);
	call_start(&waiter, lock, NULL);
	must(use_mutex ? await_waiters(&mutex.half.sema, TUTEX_SEMAPHORE, 1) :
			 await_waiters(&futex.state, 0, 1));

	tracing = true;
	use_mutex ? tutex_mutex_unlock(&mutex) : tutex_futex_unlock(&futex);
	tracing = false;
	return call_finish(&waiter);
}
