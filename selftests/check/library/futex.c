// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's futex lock. */
#include <tutex.h>

struct lock {
	tutex_futex_t inner;
};

void lock(struct lock *l)
{
	tutex_futex_lock(&l->inner);
}

void unlock(struct lock *l)
{
	tutex_futex_unlock(&l->inner);
}
