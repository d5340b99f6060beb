// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The unlock is a plain store.
 * Verdict: data-race
 */

struct lock {
	int held;
};

void lock(struct lock *l)
{
	while (__atomic_exchange_n(&l->held, 1, __ATOMIC_RELAXED))
		;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
}

void unlock(struct lock *l)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	l->held = 0;
}
