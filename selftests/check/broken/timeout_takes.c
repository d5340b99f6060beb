// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A waiter that times out carries on.
 * Verdict: two-holders
 */
#include <errno.h>
#include <stdatomic.h>
#include <time.h>
#include <tutex.h>

struct lock {
	atomic_int held;
};

void lock(struct lock *l)
{
	while (atomic_exchange(&l->held, 1)) {
		struct timespec deadline;

		clock_gettime(CLOCK_MONOTONIC, &deadline);
		deadline.tv_sec++;
		if (tutex_wait(&l->held, 1, &deadline, 0) == -ETIMEDOUT)
			return;
	}
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
}
