// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libtutex's semaphore. It starts with no units, so the first thread to come needs none. */
#include <stdbool.h>
#include <tutex.h>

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
	tutex_sema_release(&l->sema);
}
