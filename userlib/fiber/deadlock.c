// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Any thread may release a fiber's lock. So fibers are blocked for ever only if
 * every thread that is not a worker waits in the table too, with no deadline.
 */
#include <stdio.h>
#include <sys/stat.h>
#include <tutex/locks/mutex.h>

#include "../backend/process.h"
#include "runtime.h"

#define REPORT_LINES_MAX 100

/* 0 if it cannot be known. */
static unsigned int count_threads(void)
{
	struct stat tasks;

	/* A folder has two links, and one more for each folder in it. */
	return stat("/proc/self/task", &tasks) ? 0 : tasks.st_nlink - 2;
}

bool tutex_all_threads_blocked(void)
{
	struct tutex_sema_root *roots = tutex_process()->roots;
	unsigned int accounted_for = tutex_runtime.worker_count;
	bool all;

	for (int i = 0; i < TUTEX_SEMA_ROOTS; i++) {
		tutex_thread_lock(&roots[i].lock);
		accounted_for += roots[i].blocked_threads;
	}
	all = accounted_for == count_threads();
	for (int i = 0; i < TUTEX_SEMA_ROOTS; i++)
		tutex_thread_unlock(&roots[i].lock);
	return all;
}

/* No FILE: a parked fiber may hold its lock. */
static void describe(const struct tutex_fiber *fiber)
{
	const size_t within_mutex = offsetof(tutex_mutex_t, half.sema);
	unsigned long long word = fiber->waiter.node.key.offset;
	const char *kind = fiber->wants_unit ? "semaphore" : "condition variable or lock";

	if (fiber->joining) {
		dprintf(2, "tutex: %s waits to join %s\n", fiber->label, fiber->joining->label);
		return;
	}

	/* The locks are all aligned alike, and only a mutex has its units in the second half. */
	if (fiber->wants_unit && word % sizeof(tutex_mutex_t) == within_mutex) {
		kind = "mutex";
		word -= within_mutex;
	}
	dprintf(2, "tutex: %s waits on the %s at %#llx\n", fiber->label, kind, word);
}

/* Nothing else runs any more, so this needs no lock. */
void tutex_report_deadlock(void)
{
	const struct tutex_fiber *fiber = tutex_runtime.newest;
	unsigned long count = 0;

	while (fiber->older)
		fiber = fiber->older;

	for (; fiber; fiber = fiber->newer) {
		if (count++ < REPORT_LINES_MAX)
			describe(fiber);
	}
	if (count > REPORT_LINES_MAX)
		dprintf(2, "tutex: and %lu more fibers wait\n", count - REPORT_LINES_MAX);
	tutex_die("deadlock: every fiber is blocked, and no thread is left to wake one");
}
