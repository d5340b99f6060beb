// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Test and test-and-set in the old style, with volatile, __sync and a pause. */

struct lock {
	volatile int held;
};

void lock(struct lock *l)
{
	while (!__sync_bool_compare_and_swap(&l->held, 0, 1))
		while (l->held)
			__asm__ volatile("nop" ::: "memory");
}

void unlock(struct lock *l)
{
	__sync_lock_release(&l->held);
}
