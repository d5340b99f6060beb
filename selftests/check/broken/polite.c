// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each thread steps back when it sees that the other wants the lock too.
 * Verdict: livelock
 */
#include <stdatomic.h>

#define CHECK_THREADS 2

int check_thread(void);

struct lock {
	atomic_int wants[2];
};

void lock(struct lock *l)
{
	int me = check_thread();

	l->wants[me] = 1;
	while (l->wants[1 - me]) {
		l->wants[me] = 0;
		l->wants[me] = 1;
	}
}

void unlock(struct lock *l)
{
	l->wants[check_thread()] = 0;
}
