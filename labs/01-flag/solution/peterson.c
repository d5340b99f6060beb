// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Peterson's lock: a flag for each of two threads, and a turn to settle a tie. */
#include <stdatomic.h>

#define CHECK_THREADS 2

/* 0 in one thread and 1 in the other. */
int check_thread(void);

struct lock {
	atomic_int wants[2];
	atomic_int turn;
};

void lock(struct lock *l)
{
	int me = check_thread(), other = 1 - me;

	atomic_store(&l->wants[me], 1);
	atomic_store(&l->turn, other);
	while (atomic_load(&l->wants[other]) && atomic_load(&l->turn) == other)
		;
}

void unlock(struct lock *l)
{
	atomic_store(&l->wants[check_thread()], 0);
}
