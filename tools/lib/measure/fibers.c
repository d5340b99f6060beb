// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tasks that are fibers. */
#include <error.h>
#include <sched.h>
#include <stdlib.h>
#include <tutex.h>

#include "tasks.h"

struct troupe {
	task_body_t *body;
	void *shared;
	unsigned int workers;
	unsigned int arrived;
};

/* The first fibers hold on to a worker each until all have one, and pin those to the CPUs. */
static void *fiber_main(void *argument)
{
	struct troupe *troupe = argument;
	unsigned int index = __atomic_fetch_add(&troupe->arrived, 1, __ATOMIC_RELAXED);

	if (index < troupe->workers) {
		pin_thread(index);
		while (__atomic_load_n(&troupe->arrived, __ATOMIC_RELAXED) < troupe->workers)
			sched_yield();
	}
	troupe->body(troupe->shared, index);
	return NULL;
}

static void run_fibers(unsigned int count, task_body_t *body, void *shared)
{
	struct troupe troupe = { body, shared, count < usable_cpus() ? count : usable_cpus(), 0 };
	int err = tutex_fiber_start_workers(troupe.workers, 0);

	for (unsigned int i = 0; !err && i < count; i++)
		err = tutex_fiber_spawn(NULL, NULL, fiber_main, &troupe);
	if (err)
		error(EXIT_FAILURE, -err, "cannot start %u fibers", count);
	tutex_fiber_stop_workers();
}

const struct tasks fiber_tasks = { run_fibers, tutex_fiber_sleep, tutex_fiber_yield, NULL };
