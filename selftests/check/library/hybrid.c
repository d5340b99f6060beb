// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's hybrid lock. */
#include <tutex.h>

struct lock {
	tutex_hybrid_t inner;
};

void lock(struct lock *l)
{
	tutex_hybrid_lock(&l->inner);
}

void unlock(struct lock *l)
{
	tutex_hybrid_unlock(&l->inner);
}
