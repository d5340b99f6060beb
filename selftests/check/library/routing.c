// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The wait layer's acquire and release, while either side sets the fibers' scheduler hook. */
#include "../../../userlib/wait/wait.h"

#define CHECK_THREADS 2

int check_thread(void);
void tutex_routing_start(void);

/* There are no units at first, so the first thread to come needs none. */
struct lock {
	uint32_t units;
	bool used;
};

void lock(struct lock *l)
{
	bool used = __atomic_exchange_n(&l->used, true, __ATOMIC_RELAXED);

	if (check_thread() == 1)
		tutex_routing_start();
	if (used)
		tutex_task_acquire(&l->units, NULL, 0);
}

void unlock(struct lock *l)
{
	tutex_task_release(&l->units, TUTEX_HANDOFF);
}
