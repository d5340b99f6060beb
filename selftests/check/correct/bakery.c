// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lamport's bakery. */
#include <stdatomic.h>

#define CHECK_THREADS 3

int check_thread(void);

struct lock {
	atomic_int choosing[CHECK_THREADS], number[CHECK_THREADS];
};

void lock(struct lock *l)
{
	int me = check_thread(), mine = 1, theirs;

	atomic_store(&l->choosing[me], 1);
	for (int i = 0; i < CHECK_THREADS; i++) {
		theirs = atomic_load(&l->number[i]);
		mine = theirs < mine ? mine : theirs + 1;
	}
	atomic_store(&l->number[me], mine);
	atomic_store(&l->choosing[me], 0);

	for (int i = 0; i < CHECK_THREADS; i++) {
		while (atomic_load(&l->choosing[i]))
			;
		do {
			theirs = atomic_load(&l->number[i]);
		} while (theirs && (theirs < mine || (theirs == mine && i < me)));
	}
}

void unlock(struct lock *l)
{
	atomic_store(&l->number[check_thread()], 0);
}
