// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Two threads can draw the same ticket.
 * Verdict: deadlock
 */
#include <stdatomic.h>

struct lock {
	atomic_uint next, serving;
};

void lock(struct lock *l)
{
	unsigned int mine = atomic_load(&l->next);

	atomic_store(&l->next, mine + 1);
	while (atomic_load(&l->serving) != mine)
		;
}

void unlock(struct lock *l)
{
	atomic_fetch_add(&l->serving, 1);
}
