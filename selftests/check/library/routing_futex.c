// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* As futex.c, while a thread sets the fibers' scheduler hook at any moment. */
#include <tutex.h>

#define CHECK_THREADS 2

int check_thread(void);
void tutex_routing_start(void);

struct lock {
	tutex_futex_t inner;
};

void lock(struct lock *l)
{
	if (check_thread() == 1)
		tutex_routing_start();
	tutex_futex_lock(&l->inner);
}

void unlock(struct lock *l)
{
	tutex_futex_unlock(&l->inner);
}
