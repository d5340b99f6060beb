// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * After a thousand tries it goes in anyway.
 * Verdict: two-holders
 */
#include <sched.h>
#include <stdatomic.h>

struct lock {
	atomic_flag held;
};

void lock(struct lock *l)
{
	for (int i = 0; i < 1000 && atomic_flag_test_and_set(&l->held); i++)
		sched_yield();
}

void unlock(struct lock *l)
{
	atomic_flag_clear_explicit(&l->held, memory_order_release);
}
