// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Waiters queue on their own stacks, and are handed the lock. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <tutex.h>

struct waiter {
	struct waiter *next;
	atomic_int go;
};

struct lock {
	tutex_spin_t guard;
	bool held;
	struct waiter *top;
};

void lock(struct lock *l)
{
	struct waiter me = { 0 };
	bool must_wait;

	tutex_spin_lock(&l->guard);
	must_wait = l->held;
	l->held = true;
	if (must_wait) {
		me.next = l->top;
		l->top = &me;
	}
	tutex_spin_unlock(&l->guard);

	while (must_wait && !atomic_load(&me.go))
		tutex_wait(&me.go, 0, NULL, 0);
}

void unlock(struct lock *l)
{
	struct waiter *first;

	tutex_spin_lock(&l->guard);
	first = l->top;
	l->held = first;
	if (first)
		l->top = first->next;
	tutex_spin_unlock(&l->guard);

	if (first) {
		atomic_store(&first->go, 1);
		tutex_wake(&first->go, 1, 0);
	}
}
