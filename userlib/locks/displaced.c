// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A condition variable's waiters are mostly woken by the owner of the mutex that
 * they will want. Linux may give one of them the waker's own CPU at once. Then
 * the owner is not running, and to spin for its mutex only keeps it from running.
 *
 * So a waker marks its CPU for the length of the call. Another thread can run
 * there and see the mark only if it has displaced that waker. This is a hint:
 * when it is wrong, a thread spins in vain or sleeps a little early.
 */
#include <sched.h>
#include <tutex/calls.h>

#include "backoff.h"

static bool *mark_of_this_cpu(void)
{
	unsigned int cpu = sched_getcpu();

	return &tutex_process()->cpu[cpu % TUTEX_CPU_MARKS].owner_is_waking;
}

void tutex_wake_as_owner(const uint32_t *word, int count, unsigned int flags)
{
	bool *mark = mark_of_this_cpu();

	__atomic_store_n(mark, true, __ATOMIC_RELAXED);
	tutex_wake(word, count, flags);
	__atomic_store_n(mark, false, __ATOMIC_RELAXED);
}

bool tutex_displaced_an_owner(void)
{
	return tutex_peek(mark_of_this_cpu());
}
