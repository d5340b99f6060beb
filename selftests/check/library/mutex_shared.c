// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's mutex as processes share it, with deadlines. */
#include <stdbool.h>
#include <tutex.h>

#include "soon.h"

struct lock {
	tutex_mutex_t inner;
};

/* The lock starts zeroed, so each thread adds the bits that initialization would set. */
static tutex_mutex_t *shared(struct lock *l)
{
	tutex_mutex_t model;

	tutex_mutex_init_shared(&model);
	__atomic_fetch_or(&l->inner.both, model.both, __ATOMIC_RELAXED);
	return &l->inner;
}

void lock(struct lock *l)
{
	tutex_mutex_lock(shared(l));
}

void unlock(struct lock *l)
{
	tutex_mutex_unlock(&l->inner);
}

bool check_try_lock(struct lock *l)
{
	return !tutex_mutex_timedlock(shared(l), &soon, 0);
}
