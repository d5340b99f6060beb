// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <sched.h>

#include "support.h"

/* Under the 30 s that the harness gives a case, so that the failed condition is named. */
#define PATIENCE (25 * SECOND)

int64_t now_on(clockid_t clock)
{
	struct timespec now;

	must(clock_gettime(clock, &now) == 0);
	return now.tv_sec * SECOND + now.tv_nsec;
}

struct timespec deadline_in(clockid_t clock, int64_t delay)
{
	int64_t then = now_on(clock) + delay;

	return (struct timespec){ .tv_sec = then / SECOND, .tv_nsec = then % SECOND };
}

bool has_passed(clockid_t clock, struct timespec deadline)
{
	return now_on(clock) >= deadline.tv_sec * SECOND + deadline.tv_nsec;
}

void nap(int64_t delay)
{
	struct timespec deadline = deadline_in(CLOCK_MONOTONIC, delay);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
		;
}

bool pause_before_retry(int64_t began)
{
	int64_t waited = now_on(CLOCK_MONOTONIC) - began;

	if (waited < MILLISECOND)
		sched_yield();
	else
		nap(200 * MICROSECOND);
	return waited < PATIENCE;
}
