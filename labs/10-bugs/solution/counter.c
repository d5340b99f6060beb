// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A count of those who hold or want the lock, and a semaphore for all but the first. */
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <tutex/calls.h>

struct lock {
	atomic_uint users;
	uint32_t units;
};

void lock(struct lock *l)
{
	if (atomic_fetch_add(&l->users, 1) == 0)
		return;
	while (tutex_semacquire(&l->units, NULL, 0) == -EINTR)
		;
}

void unlock(struct lock *l)
{
	if (atomic_fetch_sub(&l->users, 1) > 1)
		tutex_semrelease(&l->units, 0);
}
