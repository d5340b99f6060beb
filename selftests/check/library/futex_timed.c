// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The same as futex.c, and any round may have a deadline. */
#include <stdbool.h>
#include <tutex.h>

#include "soon.h"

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

bool check_try_lock(struct lock *l)
{
	return !tutex_futex_timedlock(&l->inner, &soon, 0);
}
