// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's mutex. */
#include <tutex.h>

struct lock {
	tutex_mutex_t inner;
};

void lock(struct lock *l)
{
	tutex_mutex_lock(&l->inner);
}

void unlock(struct lock *l)
{
	tutex_mutex_unlock(&l->inner);
}
