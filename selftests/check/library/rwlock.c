// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's reader-writer lock: writers, writers with a deadline, and readers. */
#include <stdbool.h>
#include <tutex.h>

#include "soon.h"

struct lock {
	tutex_rwlock_t inner;
};

void lock(struct lock *l)
{
	tutex_rwlock_wrlock(&l->inner);
}

void unlock(struct lock *l)
{
	tutex_rwlock_wrunlock(&l->inner);
}

bool check_try_lock(struct lock *l)
{
	return !tutex_rwlock_timedwrlock(&l->inner, &soon, 0);
}

void check_read_lock(struct lock *l)
{
	tutex_rwlock_rdlock(&l->inner);
}

void check_read_unlock(struct lock *l)
{
	tutex_rwlock_rdunlock(&l->inner);
}
