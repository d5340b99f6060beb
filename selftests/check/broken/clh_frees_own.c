// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The owner frees the node that its successor watches.
 * Verdict: use-after-free
 */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

struct node {
	atomic_bool busy;
};

struct lock {
	struct node *_Atomic tail;
	struct node *owner;
};

void lock(struct lock *l)
{
	struct node *mine = malloc(sizeof(*mine)), *ahead;

	atomic_init(&mine->busy, true);
	ahead = atomic_exchange(&l->tail, mine);
	while (ahead && atomic_load(&ahead->busy))
		;
	l->owner = mine;
}

void unlock(struct lock *l)
{
	struct node *mine = l->owner;

	atomic_store(&mine->busy, false);
	free(mine);
}
