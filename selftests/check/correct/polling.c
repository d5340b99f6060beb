// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Nobody wakes a waiter, but its sleep has a deadline. */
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
		tutex_wait(&l->held, 1, &deadline, 0);
	}
}

void unlock(struct lock *l)
{
	atomic_store(&l->held, 0);
}
