// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A token passes along a chain of 100 fibers. Each waits on a semaphore of
 * its own, as a thread would, but it parks and its worker runs the next one.
 */
#include <error.h>
#include <stdio.h>
#include <tutex.h>

#define FIBERS 100

/* One for each fiber, and the last for the main thread. */
static tutex_sema_t tokens[FIBERS + 1];
static int passes;

static void *pass_token(void *arg)
{
	tutex_sema_t *token = arg;

	tutex_sema_acquire(token);
	passes++;
	tutex_sema_release(token + 1);
	return NULL;
}

int main(void)
{
	for (int i = 0; i < FIBERS; i++) {
		int err = tutex_fiber_spawn(NULL, "link", pass_token, &tokens[i]);

		if (err)
			error(1, -err, "cannot spawn a fiber");
	}

	/* A plain thread uses the same semaphores. */
	tutex_sema_release(&tokens[0]);
	tutex_sema_acquire(&tokens[FIBERS]);
	printf("the token passed through %d fibers\n", passes);

	tutex_fiber_stop_workers();
}
