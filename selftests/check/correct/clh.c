// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The queue lock of Craig, Landin and Hagersten, with nodes from malloc(). */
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
	free(ahead);
	l->owner = mine;
}

void unlock(struct lock *l)
{
	atomic_store(&l->owner->busy, false);
}
