// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A fair lock: take a number, and sleep until it is called. */
#include <stdatomic.h>
#include <stddef.h>
#include <tutex/calls.h>

struct lock {
	atomic_uint next, serving;
};

void lock(struct lock *l)
{
	unsigned int mine = atomic_fetch_add(&l->next, 1);
	unsigned int now;

	while ((now = atomic_load(&l->serving)) != mine)
		tutex_wait(&l->serving, now, NULL, 0);
}

void unlock(struct lock *l)
{
	atomic_fetch_add(&l->serving, 1);
	tutex_wake(&l->serving, TUTEX_WAKE_ALL, 0);
}
