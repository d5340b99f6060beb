/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The orders that this process has shown: a node for each lock, and an edge
 * from A to B once some task has asked for B while it held A. A child of
 * fork() inherits them. All calls belong between tutex_graph_lock() and _unlock().
 */
#ifndef TUTEX_GRAPH_H
#define TUTEX_GRAPH_H

#include <sys/queue.h>
#include <tutex/hook.h>

#include "ledger.h"

struct node {
	const void *lock;
	struct node *next_in_chain;
	LIST_HEAD(, edge) out, in;
	uint64_t visits[2]; /* the search's */

	/* What is known of the lock. Forgetting it zeroes this. */
	struct {
		enum tutex_kind kind; /* TUTEX_KIND_WORD until it is taken */
		uint32_t rank;
		uint32_t writer_stack; /* where a writer first asked for it */
		bool prefers_readers;
		bool has_no_owner; /* one task has locked it, and another unlocked it */
	} facts;
};

struct edge {
	struct node *from, *to;
	struct edge *next_in_chain;
	uint8_t held_kind, wanted_kind;
	uint32_t stack;

	LIST_ENTRY(edge) among_out, among_in;

	/* The search's. */
	uint64_t visit;
	struct edge *came_from, *next_in_queue;
};

void tutex_graph_start(struct ledger *to_tell);
void tutex_graph_lock(void);
void tutex_graph_unlock(void);

/* The first gives NULL if there is none. The second makes one, and gives NULL if there is no room. */
struct node *tutex_graph_find(const void *lock);
struct node *tutex_graph_node(const void *lock);

/* Returns the edge if it is new, with its stack yet to be filled in. */
struct edge *tutex_graph_add(struct node *from, enum tutex_kind held_kind, struct node *to,
			     enum tutex_kind wanted_kind);

/* Drop all that is known of @node's lock. */
void tutex_graph_forget(struct node *node);

/*
 * Find a shortest cycle that starts with @first and can deadlock. Returns its
 * last edge, from which came_from leads back to @first and then NULL.
 */
struct edge *tutex_graph_cycle(struct edge *first);

/* Does a reader's request, @wanting, meet a mere reader in @holding? */
static inline bool tutex_graph_both_read(const struct edge *wanting, const struct edge *holding)
{
	return wanting->wanted_kind == TUTEX_KIND_RDLOCK && holding->held_kind == TUTEX_KIND_RDLOCK;
}

#endif /* TUTEX_GRAPH_H */
