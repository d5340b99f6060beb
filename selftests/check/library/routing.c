// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* As sema_handoff.c, while a thread sets the fibers' scheduler hook at any moment. */
#include <stdbool.h>
#include <tutex.h>

void tutex_routing_start(void);

struct lock {
	tutex_sema_t sema;
	bool used;
};

void lock(struct lock *l)
{
	if (check_thread() == 1)
		tutex_routing_start();
	if (__atomic_exchange_n(&l->used, true, __ATOMIC_RELAXED))
		tutex_sema_acquire(&l->sema);
}

void unlock(struct lock *l)
{
	tutex_sema_handoff(&l->sema);
}
