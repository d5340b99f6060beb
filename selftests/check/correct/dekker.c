// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Dekker's lock, whose waiting loop writes. */
#include <stdatomic.h>

#define CHECK_THREADS 2

int check_thread(void);

struct lock {
	atomic_int wants[2], turn;
};

void lock(struct lock *l)
{
	int me = check_thread(), other = 1 - me;

	atomic_store(&l->wants[me], 1);
	while (atomic_load(&l->wants[other])) {
		if (atomic_load(&l->turn) == me)
			continue;
		atomic_store(&l->wants[me], 0);
		while (atomic_load(&l->turn) != me)
			;
		atomic_store(&l->wants[me], 1);
	}
}

void unlock(struct lock *l)
{
	int me = check_thread();

	atomic_store(&l->turn, 1 - me);
	atomic_store(&l->wants[me], 0);
}
