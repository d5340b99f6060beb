// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Treiber's stack, with a 16-byte tagged pointer. Nodes are used again at once.
 * Verdict: bounded
 * -DNO_TAG: crash
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#ifdef NO_TAG
#define STEP 0
#else
#define STEP 1
#endif

static struct node {
	struct node *_Atomic next;
	atomic_bool taken;
} nodes[3] = { { .next = &nodes[1] }, { .next = &nodes[2] } };

struct top {
	struct node *node;
	unsigned long tag;
};

static _Atomic struct top top = (struct top){ nodes, 0 };

static struct node *pop(void)
{
	struct top old = top;

	while (!atomic_compare_exchange_weak(&top, &old,
					     ((struct top){ old.node->next, old.tag + STEP })))
		;
	assert(!atomic_exchange(&old.node->taken, true));
	return old.node;
}

static void push(struct node *node)
{
	struct top old = top;

	node->taken = false;
	do
		node->next = old.node;
	while (!atomic_compare_exchange_weak(&top, &old, ((struct top){ node, old.tag + STEP })));
}

static void *shuffler(void *arg)
{
	struct node *first = pop();

	pop();
	push(first);
	return NULL;
}

static void *taker(void *arg)
{
	pop();
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

	pthread_create(&threads[0], NULL, shuffler, NULL);
	pthread_create(&threads[1], NULL, taker, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	pop();
}
