/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The waiters of one semaphore root, arranged as in Go's runtime.
 *
 * The first waiter on each key is a node of a treap: a search tree by key that
 * is also a heap by a pseudo-random priority, which keeps it about log n deep.
 * The other waiters on that key follow it in a ring (a circular list). So an
 * operation's cost depends on the number of keys, never on a queue's length.
 *
 *                [key 20] - w - w - w
 *                /      \
 *         [key 8] - w    [key 44]
 *
 * Nothing here allocates or locks. Zeroed memory is an empty treap.
 */
#ifndef TUTEX_TREAP_H
#define TUTEX_TREAP_H

#include "key.h"

struct tutex_treap_node {
	struct tutex_key key;
	struct tutex_treap_node *next, *prev; /* the ring; NULL when not queued */

	/* Meaningful only in the first waiter of a ring. */
	struct tutex_treap_node *left, *right;
	__u32 priority; /* the smallest is at the top */
	__u32 length; /* of the ring */
};

struct tutex_treap {
	struct tutex_treap_node *top;
};

/* Queue @node, whose key is set, last or (@lifo) first. @seed decides the tree's shape. */
void tutex_treap_push(struct tutex_treap *treap, struct tutex_treap_node *node, bool lifo,
		      __u64 seed);

/* The first waiter on @key, or NULL. */
struct tutex_treap_node *tutex_treap_first(struct tutex_treap *treap, const struct tutex_key *key);

/* Take @node out, from anywhere in its queue. */
void tutex_treap_remove(struct tutex_treap *treap, struct tutex_treap_node *node);

static inline bool tutex_treap_queued(const struct tutex_treap_node *node)
{
	return node->next;
}

#endif /* TUTEX_TREAP_H */
