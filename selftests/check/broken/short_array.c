// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An array with room for two threads.
 * Verdict: crash
 */
#include <stdatomic.h>

int check_thread(void);

struct lock {
	atomic_int turn, wants[2];
};

void lock(struct lock *l)
{
	atomic_store(&l->wants[check_thread()], 1);
	while (atomic_exchange(&l->turn, 1))
		;
}

void unlock(struct lock *l)
{
	atomic_store(&l->turn, 0);
}
