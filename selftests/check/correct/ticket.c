// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A ticket lock. */
#include <stdatomic.h>

struct lock {
	atomic_uint next, serving;
};

void lock(struct lock *l)
{
	unsigned int mine = atomic_fetch_add(&l->next, 1);

	while (atomic_load(&l->serving) != mine)
		;
}

void unlock(struct lock *l)
{
	atomic_fetch_add(&l->serving, 1);
}
