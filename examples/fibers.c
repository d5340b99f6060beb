// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A baton goes down a line of a hundred fibers. Each waits on a semaphore of
 * its own, as a thread would, but it parks and its worker runs the next one.
 */
#include <error.h>
#include <stdio.h>
#include <tutex.h>

#define RUNNERS 100

/* One for each runner, and the last for the main thread. */
static tutex_sema_t batons[RUNNERS + 1];
static int legs;

static void *run_leg(void *arg)
{
	tutex_sema_t *baton = arg;

	tutex_sema_acquire(baton);
	legs++;
	tutex_sema_release(baton + 1);
	return NULL;
}

int main(void)
{
	for (int i = 0; i < RUNNERS; i++) {
		int err = tutex_fiber_spawn(NULL, "runner", run_leg, &batons[i]);

		if (err)
			error(1, -err, "cannot spawn a fiber");
	}

	/* A plain thread uses the same semaphores. */
	tutex_sema_release(&batons[0]);
	tutex_sema_acquire(&batons[RUNNERS]);
	printf("the baton passed through %d fibers\n", legs);

	tutex_fiber_stop_workers();
}
