// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The unlock does not wait for its successor to link itself.
 * Verdict: crash
 */
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct node {
	struct node *_Atomic next;
	atomic_bool waiting;
};

static _Thread_local struct node node;

struct lock {
	struct node *_Atomic tail;
};

void lock(struct lock *l)
{
	struct node *ahead;

	atomic_store(&node.next, NULL);
	atomic_store(&node.waiting, true);
	ahead = atomic_exchange(&l->tail, &node);
	if (!ahead)
		return;

	atomic_store(&ahead->next, &node);
	while (atomic_load(&node.waiting))
		;
}

void unlock(struct lock *l)
{
	struct node *last = &node, *behind;

	if (atomic_compare_exchange_strong(&l->tail, &last, NULL))
		return;

	behind = atomic_load(&node.next);
	atomic_store(&behind->waiting, false);
}
