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
	char label[TUTEX_LABEL_SIZE], other[TUTEX_LABEL_SIZE];

	tutex_fiber_label(fiber, label);
	if (fiber->joining) {
		dprintf(2, "tutex: %s waits to join %s\n", label,
			tutex_fiber_label(fiber->joining, other));
		return;
	}

	/* The locks are all aligned alike, and only a mutex has its units in the second half. */
	if (fiber->wants_unit && word % sizeof(tutex_mutex_t) == within_mutex) {
		kind = "mutex";
		word -= within_mutex;
	}
	dprintf(2, "tutex: %s waits on the %s at %#llx\n", label, kind, word);
}

/* The started fiber with the lowest number above @number, or NULL. Counts those above it. */
static const struct tutex_fiber *first_after(uint64_t number, unsigned long *count)
{
	const struct tutex_fiber *first = NULL;

	*count = 0;
	for (struct tutex_stack *stack = tutex_runtime.newest_stack; stack; stack = stack->older) {
		if (!stack->fiber || stack->fiber->number <= number)
			continue;
		++*count;
		if (!first || stack->fiber->number < first->number)
			first = stack->fiber;
	}
	return first;
}

/* Nothing else runs any more, so this needs no lock. */
void tutex_report_deadlock(void)
{
	unsigned long left;
	const struct tutex_fiber *fiber = first_after(0, &left);

	for (int lines = 0; fiber && lines < REPORT_LINES_MAX; lines++) {
		describe(fiber);
		fiber = first_after(fiber->number, &left);
	}
	if (left)
		dprintf(2, "tutex: and %lu more fibers wait\n", left);
	if (tutex_runtime.stackless.length)
		dprintf(2,
			"tutex: %u fibers cannot start, for lack of room for their stacks: see \"ulimit -v\" and vm.max_map_count\n",
			tutex_runtime.stackless.length);
	tutex_die("deadlock: every fiber is blocked, and no thread is left to wake one");
}
