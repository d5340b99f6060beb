// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's spin lock. */
#include <tutex.h>

struct lock {
	tutex_spin_t inner;
};

void lock(struct lock *l)
{
	tutex_spin_lock(&l->inner);
}

void unlock(struct lock *l)
{
	tutex_spin_unlock(&l->inner);
}
