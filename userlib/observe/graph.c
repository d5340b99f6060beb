// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/mman.h>

#include "graph.h"

#define CHAINS (1U << 18)

/* Zeroed, it is empty. */
struct graph {
	bool changing;
	uint32_t nodes_used, edges_used;
	uint64_t searches;
	struct edge *spare_edges;
	struct node *node_chains[CHAINS];
	struct edge *edge_chains[CHAINS];
	struct node nodes[GRAPH_LOCKS_MAX];
	struct edge edges[GRAPH_ORDERS_MAX];
};

static struct graph *graph;

/*
 * A child of fork() finds this unlocked. Holding it across the fork instead could
 * deadlock, since other fork handlers take malloc's locks, whose owners may be
 * waiting here.
 */
static uint32_t *graph_lock;
static struct profile_store *store;

void tutex_graph_start(struct profile_store *for_limits)
{
	store = for_limits;
	graph = tutex_reserve(sizeof(*graph), false);
	graph_lock = tutex_reserve(sizeof(*graph_lock), true);
}

void tutex_graph_lock(void)
{
	tutex_observer_lock(graph_lock);

	/* This is a child, and another thread was changing the graph during the fork. Start again. */
	if (graph->changing) {
		if (madvise(graph, sizeof(*graph), MADV_DONTNEED))
			memset(graph, 0, sizeof(*graph));
		tutex_store_note_limit(store, LIMIT_FORK);
	}
}

void tutex_graph_unlock(void)
{
	tutex_observer_unlock(graph_lock);
}

static void set_changing(bool changing)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	graph->changing = changing;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Nodes */

static struct node **node_chain(const void *lock)
{
	return &graph->node_chains[tutex_hash_pair(0, (uintptr_t)lock) % CHAINS];
}

struct node *tutex_graph_find(const void *lock)
{
	struct node *node = *node_chain(lock);

	while (node && node->lock != lock)
		node = node->next_in_chain;
	return node;
}

struct node *tutex_graph_node(const void *lock)
{
	struct node *node = tutex_graph_find(lock);

	if (node)
		return node;
	if (graph->nodes_used == GRAPH_LOCKS_MAX) {
		tutex_store_note_limit(store, LIMIT_GRAPH);
		return NULL;
	}

	/* It is complete before it is in the chain, so a fork may come at any time. */
	node = &graph->nodes[graph->nodes_used++];
	node->lock = lock;
	node->next_in_chain = *node_chain(lock);
	__atomic_store_n(node_chain(lock), node, __ATOMIC_RELEASE);
	return node;
}

/* Edges */

static struct edge **edge_chain(const struct node *from, const struct node *to)
{
	return &graph->edge_chains[tutex_hash_pair((uintptr_t)from, (uintptr_t)to) % CHAINS];
}

static struct edge *unused_edge(void)
{
	struct edge *edge = graph->spare_edges;

	if (edge)
		graph->spare_edges = edge->next_in_chain;
	else if (graph->edges_used < GRAPH_ORDERS_MAX)
		edge = &graph->edges[graph->edges_used++];
	else
		tutex_store_note_limit(store, LIMIT_GRAPH);
	return edge;
}

struct edge *tutex_graph_add(struct node *from, enum tutex_kind held_kind, struct node *to,
			     enum tutex_kind wanted_kind)
{
	struct edge **chain = edge_chain(from, to), *edge;

	for (edge = *chain; edge; edge = edge->next_in_chain) {
		if (edge->from == from && edge->to == to && edge->held_kind == held_kind &&
		    edge->wanted_kind == wanted_kind)
			return NULL;
	}

	edge = unused_edge();
	if (!edge)
		return NULL;
	*edge = (struct edge){ .from = from,
			       .to = to,
			       .next_in_chain = *chain,
			       .held_kind = held_kind,
			       .wanted_kind = wanted_kind };

	set_changing(true);
	*chain = edge;
	LIST_INSERT_HEAD(&from->out, edge, out_link);
	LIST_INSERT_HEAD(&to->in, edge, in_link);
	set_changing(false);
	return edge;
}

static void remove_edge(struct edge *edge)
{
	struct edge **link = edge_chain(edge->from, edge->to);

	while (*link != edge)
		link = &(*link)->next_in_chain;

	set_changing(true);
	*link = edge->next_in_chain;
	LIST_REMOVE(edge, out_link);
	LIST_REMOVE(edge, in_link);
	edge->next_in_chain = graph->spare_edges;
	graph->spare_edges = edge;
	set_changing(false);
}

void tutex_graph_forget(struct node *node)
{
	while (!LIST_EMPTY(&node->out))
		remove_edge(LIST_FIRST(&node->out));
	while (!LIST_EMPTY(&node->in))
		remove_edge(LIST_FIRST(&node->in));
	memset(&node->info, 0, sizeof(node->info));
}

/* Cycles */

/* A reader waits for another reader only if a writer can come between them. */
static bool can_wait_for(const struct edge *wanting, const struct edge *holding)
{
	const struct node *node = wanting->to;

	return node == holding->from && (!tutex_graph_both_read(wanting, holding) ||
					 (node->info.writer_stack && !node->info.prefers_readers));
}

/* False if this search has already asked for that lock in that manner. */
static bool visit_node(const struct edge *edge, uint64_t visit)
{
	uint64_t *last = &edge->to->visits[edge->wanted_kind == TUTEX_KIND_RDLOCK];
	bool is_first = *last != visit;

	*last = visit;
	return is_first;
}

/* Breadth first, over edges rather than nodes, since how a lock was reached matters. */
struct edge *tutex_graph_cycle(struct edge *first)
{
	uint64_t visit = ++graph->searches;
	struct edge *tail = first;

	if (LIST_EMPTY(&first->from->in))
		return NULL;

	first->visit = visit;
	first->previous = first->next_in_queue = NULL;
	for (struct edge *edge = first; edge; edge = edge->next_in_queue) {
		if (can_wait_for(edge, first))
			return edge;
		if (!visit_node(edge, visit))
			continue;

		for (struct edge *next = LIST_FIRST(&edge->to->out); next;
		     next = LIST_NEXT(next, out_link)) {
			if (next->visit == visit || !can_wait_for(edge, next))
				continue;
			next->visit = visit;
			next->previous = edge;
			next->next_in_queue = NULL;
			tail = tail->next_in_queue = next;
		}
	}
	return NULL;
}
