// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Michael and Scott's queue. Nodes are not freed while threads run.
 * Verdict: exhaustive
 * -DLINKS_WITH_STORE: crash
 * -DFREES_HEAD: use-after-free
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct node {
	int value;
	struct node *_Atomic next;
};

static _Atomic(struct node *) head, tail;
static atomic_int sum;

static void enqueue(int value)
{
	struct node *node = calloc(1, sizeof(*node));

	node->value = value;
	for (;;) {
		struct node *last = tail, *next = last->next;

		if (next) {
			atomic_compare_exchange_strong(&tail, &last, next);
			continue;
		}
#ifdef LINKS_WITH_STORE
		last->next = node;
#else
		if (!atomic_compare_exchange_strong(&last->next, &next, node))
			continue;
#endif
		atomic_compare_exchange_strong(&tail, &last, node);
		return;
	}
}

static int dequeue(void)
{
	for (;;) {
		struct node *first = head, *last = tail, *next = first->next;

		if (!next)
			return 0;
		if (first == last) {
			atomic_compare_exchange_strong(&tail, &last, next);
		} else if (atomic_compare_exchange_strong(&head, &first, next)) {
#ifdef FREES_HEAD
			free(first);
#endif
			return next->value;
		}
	}
}

static void *worker(void *arg)
{
	enqueue(1 + (long)arg);
	sum += dequeue();
	return NULL;
}

int main(void)
{
	pthread_t threads[2];

	head = tail = calloc(1, sizeof(struct node));
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, worker, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	assert(sum == 3);
}
