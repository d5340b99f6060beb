// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/mman.h>

#include "graph.h"

#define CHAINS (1U << 18)
#define EDGE_CHAINS (1U << 20)

/* With more unsorted edges, it is quicker to search than to look through them. */
#define FEW_UNSORTED 256

/* Zeroed, it is empty. */
struct graph {
	bool changing;
	uint32_t nodes_used, edges_used;
	uint64_t searches;
	int64_t lowest, highest; /* of the positions given out */

	LIST_HEAD(, edge) unsorted;
	struct edge *spare_edges;
	struct node *node_chains[CHAINS];
	struct edge *edge_chains[EDGE_CHAINS];
	struct node nodes[GRAPH_LOCKS_MAX];
	struct edge edges[GRAPH_ORDERS_MAX];

	/* Room for tutex_graph_sort(). */
	struct node *moving[GRAPH_LOCKS_MAX];
	int64_t positions[GRAPH_LOCKS_MAX];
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
	node->position = ++graph->highest;
	node->next_in_chain = *node_chain(lock);
	__atomic_store_n(node_chain(lock), node, __ATOMIC_RELEASE);
	return node;
}

/* Edges */

static struct edge **edge_chain(const void *held, const void *wanted)
{
	return &graph->edge_chains[tutex_hash_pair((uintptr_t)held, (uintptr_t)wanted) %
				   EDGE_CHAINS];
}

/* Without the graph's lock, we may stray into another chain, but an edge's memory stays valid. */
bool tutex_graph_has(const void *held, enum tutex_kind held_kind, const void *wanted,
		     enum tutex_kind wanted_kind)
{
	for (const struct edge *edge = __atomic_load_n(edge_chain(held, wanted), __ATOMIC_ACQUIRE);
	     edge; edge = __atomic_load_n(&edge->next_in_chain, __ATOMIC_ACQUIRE)) {
		if (edge->from->lock == held && edge->to->lock == wanted &&
		    edge->held_kind == held_kind && edge->wanted_kind == wanted_kind)
			return !edge->is_spare;
	}
	return false;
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
	struct edge **chain = edge_chain(from->lock, to->lock), *edge;

	if (tutex_graph_has(from->lock, held_kind, to->lock, wanted_kind))
		return NULL;

	edge = unused_edge();
	if (!edge)
		return NULL;
	edge->from = from;
	edge->to = to;
	edge->held_kind = held_kind;
	edge->wanted_kind = wanted_kind;
	edge->is_sorted = edge->is_spare = false;
	__atomic_store_n(&edge->next_in_chain, *chain, __ATOMIC_RELEASE);

	set_changing(true);
	__atomic_store_n(chain, edge, __ATOMIC_RELEASE);
	LIST_INSERT_HEAD(&graph->unsorted, edge, unsorted_link);
	LIST_INSERT_HEAD(&from->out, edge, out_link);
	LIST_INSERT_HEAD(&to->in, edge, in_link);
	set_changing(false);
	return edge;
}

static void remove_edge(struct edge *edge)
{
	struct edge **link = edge_chain(edge->from->lock, edge->to->lock);

	while (*link != edge)
		link = &(*link)->next_in_chain;

	set_changing(true);
	*link = edge->next_in_chain;
	LIST_REMOVE(edge, out_link);
	LIST_REMOVE(edge, in_link);
	if (!edge->is_sorted)
		LIST_REMOVE(edge, unsorted_link);
	edge->is_spare = true;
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

/* The topological order */

/* Shell sort, since qsort() may call malloc(). */
static void sort_by_position(struct node **nodes, size_t count)
{
	for (size_t gap = count; gap > 1;) {
		gap = gap / 3 + 1;
		for (size_t i = gap; i < count; i++) {
			struct node *node = nodes[i];
			size_t at = i;

			for (; at >= gap && nodes[at - gap]->position > node->position; at -= gap)
				nodes[at] = nodes[at - gap];
			nodes[at] = node;
		}
	}
}

/*
 * List, by position, the nodes between the two ends of @edge that are ahead of it
 * on sorted edges, or else behind it. Returns how many, or 0 if the ends meet.
 */
static size_t find_between(const struct edge *edge, bool ahead, struct node **found)
{
	uint64_t visit = ++graph->searches;
	size_t count = 1;

	found[0] = ahead ? edge->to : edge->from;
	for (size_t i = 0; i < count; i++) {
		for (struct edge *step = ahead ? LIST_FIRST(&found[i]->out) :
						 LIST_FIRST(&found[i]->in);
		     step; step = ahead ? LIST_NEXT(step, out_link) : LIST_NEXT(step, in_link)) {
			struct node *node = ahead ? step->to : step->from;

			if (!step->is_sorted || node->visits[0] == visit)
				continue;
			if (node == edge->from)
				return 0;
			node->visits[0] = visit;
			if (node->position > edge->to->position &&
			    node->position < edge->from->position)
				found[count++] = node;
		}
	}
	sort_by_position(found, count);
	return count;
}

/* Move the nodes behind @edge to before those ahead of it, using only the positions that they have. */
static bool reorder(const struct edge *edge)
{
	struct node **ahead = graph->moving, **behind;
	size_t ahead_count = find_between(edge, true, ahead), behind_count, count;

	if (!ahead_count)
		return false;
	behind = ahead + ahead_count;
	behind_count = find_between(edge, false, behind);
	count = ahead_count + behind_count;

	for (size_t a = 0, b = 0; a + b < count;) {
		int64_t *next = &graph->positions[a + b];

		if (b == behind_count ||
		    (a < ahead_count && ahead[a]->position < behind[b]->position))
			*next = ahead[a++]->position;
		else
			*next = behind[b++]->position;
	}
	for (size_t i = 0; i < count; i++)
		graph->moving[(ahead_count + i) % count]->position = graph->positions[i];
	return true;
}

void tutex_graph_sort(struct edge *edge)
{
	struct node *from = edge->from, *to = edge->to;

	if (edge->is_sorted || edge->is_spare || from == to)
		return;

	set_changing(true);
	if (from->position > to->position && LIST_EMPTY(&from->in))
		from->position = --graph->lowest;
	else if (from->position > to->position && LIST_EMPTY(&to->out))
		to->position = ++graph->highest;

	edge->is_sorted = from->position < to->position || reorder(edge);
	if (edge->is_sorted)
		LIST_REMOVE(edge, unsorted_link);
	set_changing(false);
}

/* Cycles */

/* The highest position on any cycle through @first, or INT64_MIN if there can be no such cycle. */
static int64_t highest_on_cycle(const struct edge *first)
{
	int64_t start = first->from->position, highest = start;
	bool can_return = !first->is_sorted;
	int count = 0;

	for (const struct edge *edge = LIST_FIRST(&graph->unsorted); edge;
	     edge = LIST_NEXT(edge, unsorted_link)) {
		if (++count > FEW_UNSORTED)
			return INT64_MAX;
		can_return |= edge->to->position <= start && start < edge->from->position;
		if (edge->from->position > highest)
			highest = edge->from->position;
	}
	return can_return ? highest : INT64_MIN;
}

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
	int64_t highest = highest_on_cycle(first);
	struct edge *tail = first;

	if (highest == INT64_MIN || LIST_EMPTY(&first->from->in))
		return NULL;

	first->visit = visit;
	first->previous = first->next_in_queue = NULL;
	for (struct edge *edge = first; edge; edge = edge->next_in_queue) {
		if (can_wait_for(edge, first))
			return edge;
		if (edge->to->position > highest || !visit_node(edge, visit))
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
