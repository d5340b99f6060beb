// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "plugin.h"

static long acquire(void *sema)
{
	tutex_sema_acquire(sema);
	return 0;
}

static long release(void *sema)
{
	return tutex_sema_release(sema);
}

static void *run_acquire(void *sema)
{
	acquire(sema);
	return NULL;
}

static void *run_release(void *sema)
{
	while (!tutex_peek(&((tutex_sema_t *)sema)->half.waiters))
		tutex_fiber_yield();
	release(sema);
	return NULL;
}

static long acquire_in_fiber(void *sema)
{
	tutex_fiber_t *acquirer, *releaser;

	tutex_fiber_start_workers(1, 0);
	return tutex_fiber_spawn(&acquirer, NULL, run_acquire, sema) ||
	       tutex_fiber_spawn(&releaser, NULL, run_release, sema) ||
	       tutex_fiber_join(acquirer, NULL) || tutex_fiber_join(releaser, NULL);
}

const struct plugin plugin = { acquire, release, acquire_in_fiber };
