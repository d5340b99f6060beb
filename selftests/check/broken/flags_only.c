// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each raises its flag and waits for the other to lower its own.
 * Verdict: deadlock
 */
#include <stdatomic.h>

#define CHECK_THREADS 2

int check_thread(void);

struct lock {
	atomic_int wants[2];
};

void lock(struct lock *l)
{
	int me = check_thread(), other = 1 - me;

	atomic_store(&l->wants[me], 1);
	while (atomic_load(&l->wants[other]))
		;
}

void unlock(struct lock *l)
{
	atomic_store(&l->wants[check_thread()], 0);
}
