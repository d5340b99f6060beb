/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The lock orders seen in this process: a node for each lock, and an edge
 * from A to B once some task has asked for B while it held A. A child of
 * fork() inherits them. All calls but tutex_graph_has() belong between
 * tutex_graph_lock() and _unlock().
 *
 * A search for each new edge would take quadratic time. So the nodes are kept in
 * topological order, by the algorithm of Pearce and Kelly. The few edges that do
 * not fit in that order are "unsorted", and every cycle needs one of those.
 */
#ifndef TUTEX_GRAPH_H
#define TUTEX_GRAPH_H

#include <sys/queue.h>
#include <tutex/hook.h>

#include "profile_store.h"

struct node {
	const void *lock;
	struct node *next_in_chain;
	LIST_HEAD(, edge) out, in;
	int64_t position; /* every sorted edge leads to a higher one */
	uint64_t visits[2]; /* for the searches */

	/* What is known of the lock. Forgetting it zeroes this. */
	struct {
		enum tutex_kind kind; /* TUTEX_KIND_WORD until it is taken */
		uint32_t rank;
		uint32_t writer_stack; /* where a writer first asked for it */
		bool prefers_readers;
		bool has_no_owner; /* one task has locked it, and another unlocked it */
	} info;
};

struct edge {
	struct node *from, *to;
	struct edge *next_in_chain;
	uint8_t held_kind, wanted_kind;
	bool is_sorted, is_spare;
	uint32_t stack;

	LIST_ENTRY(edge) out_link, in_link, unsorted_link;

	/* For the cycle search. */
	uint64_t visit;
	struct edge *previous, *next_in_queue;
};

void tutex_graph_start(struct profile_store *for_limits);
void tutex_graph_lock(void);
void tutex_graph_unlock(void);

/* The first returns NULL if @lock has no node. The second adds one, or returns NULL if full. */
struct node *tutex_graph_find(const void *lock);
struct node *tutex_graph_node(const void *lock);

/* Returns the edge if it is new, with its stack yet to be filled in. */
struct edge *tutex_graph_add(struct node *from, enum tutex_kind held_kind, struct node *to,
			     enum tutex_kind wanted_kind);

/* Fit a new edge into the topological order, unless it closes a loop of sorted edges. */
void tutex_graph_sort(struct edge *edge);

/* Is there such an edge? While the graph changes, it may say false when there is. */
bool tutex_graph_has(const void *held, enum tutex_kind held_kind, const void *wanted,
		     enum tutex_kind wanted_kind);

/* Drop all that is known of @node's lock. */
void tutex_graph_forget(struct node *node);

/*
 * Find a shortest cycle that starts with @first and can deadlock. Returns its
 * last edge, from which @previous leads back to @first and then NULL.
 */
struct edge *tutex_graph_cycle(struct edge *first);

/* Does @wanting ask to read a lock that @holding holds only for reading? */
static inline bool tutex_graph_both_read(const struct edge *wanting, const struct edge *holding)
{
	return wanting->wanted_kind == TUTEX_KIND_RDLOCK && holding->held_kind == TUTEX_KIND_RDLOCK;
}

#endif /* TUTEX_GRAPH_H */
