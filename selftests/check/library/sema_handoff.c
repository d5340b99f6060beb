// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* As sema.c, with handoffs and deadlines. */
#include <stdbool.h>
#include <tutex.h>

#include "soon.h"

struct lock {
	tutex_sema_t sema;
	bool used;
};

void lock(struct lock *l)
{
	if (__atomic_exchange_n(&l->used, true, __ATOMIC_RELAXED))
		tutex_sema_acquire(&l->sema);
}

void unlock(struct lock *l)
{
	tutex_sema_handoff(&l->sema);
}

bool check_try_lock(struct lock *l)
{
	return !__atomic_exchange_n(&l->used, true, __ATOMIC_RELAXED) ||
	       !tutex_sema_timedacquire(&l->sema, &soon, TUTEX_LIFO);
}
