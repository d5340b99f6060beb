// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * No acquire.
 * Verdict: weak-order
 */
#include <sched.h>
#include <stdatomic.h>

struct lock {
	atomic_flag held;
};

void lock(struct lock *l)
{
	while (atomic_flag_test_and_set_explicit(&l->held, memory_order_relaxed))
		sched_yield();
}

void unlock(struct lock *l)
{
	atomic_flag_clear_explicit(&l->held, memory_order_release);
}
