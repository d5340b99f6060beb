// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A treap (Seidel and Aragon) of queues. It is kept in shape by splitting and
 * merging rather than by rotating, so it needs no parent pointers. A "link" is
 * the pointer that leads to a node: the treap's top, or a left or right field.
 */
#include "treap.h"

static struct tutex_treap_node **link_towards(struct tutex_treap_node *node,
					      const struct tutex_key *key)
{
	return tutex_key_less(key, &node->key) ? &node->left : &node->right;
}

/* The link to @key's node, which is NULL if there is none. */
static struct tutex_treap_node **find_link(struct tutex_treap *treap, const struct tutex_key *key)
{
	struct tutex_treap_node **link = &treap->top;

	while (*link && !tutex_key_equal(key, &(*link)->key))
		link = link_towards(*link, key);
	return link;
}

/* Split @tree between @node's children: smaller keys left, larger ones right. */
static void split_under(struct tutex_treap_node *node, struct tutex_treap_node *tree)
{
	struct tutex_treap_node **smaller = &node->left;
	struct tutex_treap_node **larger = &node->right;

	while (tree) {
		if (tutex_key_less(&tree->key, &node->key)) {
			*smaller = tree;
			smaller = &tree->right;
			tree = tree->right;
		} else {
			*larger = tree;
			larger = &tree->left;
			tree = tree->left;
		}
	}
	*smaller = NULL;
	*larger = NULL;
}

/* Merge two trees at @link, by priority. Every key in @smaller is below all in @larger. */
static void merge_at(struct tutex_treap_node **link, struct tutex_treap_node *smaller,
		     struct tutex_treap_node *larger)
{
	while (smaller && larger) {
		if (smaller->priority <= larger->priority) {
			*link = smaller;
			link = &smaller->right;
			smaller = smaller->right;
		} else {
			*link = larger;
			link = &larger->left;
			larger = larger->left;
		}
	}
	*link = smaller ? smaller : larger;
}

static void add_key(struct tutex_treap *treap, struct tutex_treap_node *node, __u64 seed)
{
	struct tutex_treap_node **link = &treap->top;

	node->next = node;
	node->prev = node;
	node->length = 1;
	node->priority = tutex_key_hash(&node->key, seed);

	while (*link && (*link)->priority <= node->priority)
		link = link_towards(*link, &node->key);
	split_under(node, *link);
	*link = node;
}

/* Make @successor, of the same ring, the first waiter: it takes that place in the tree. */
static void replace_first(struct tutex_treap_node **link, struct tutex_treap_node *successor)
{
	const struct tutex_treap_node *first = *link;

	successor->left = first->left;
	successor->right = first->right;
	successor->priority = first->priority;
	successor->length = first->length;
	*link = successor;
}

void tutex_treap_push(struct tutex_treap *treap, struct tutex_treap_node *node, bool lifo,
		      __u64 seed)
{
	struct tutex_treap_node **link = find_link(treap, &node->key);
	struct tutex_treap_node *first = *link;

	if (!first) {
		add_key(treap, node, seed);
		return;
	}

	/* In a ring, the place before the first is also the place after the last. */
	node->next = first;
	node->prev = first->prev;
	node->prev->next = node;
	first->prev = node;
	first->length++;
	if (lifo)
		replace_first(link, node);
}

struct tutex_treap_node *tutex_treap_first(struct tutex_treap *treap, const struct tutex_key *key)
{
	return *find_link(treap, key);
}

void tutex_treap_remove(struct tutex_treap *treap, struct tutex_treap_node *node)
{
	struct tutex_treap_node **link = find_link(treap, &node->key);
	struct tutex_treap_node *first = *link;

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): @node is queued, so @first exists */
	if (--first->length == 0)
		merge_at(link, node->left, node->right);
	else if (node == first)
		replace_first(link, node->next);

	node->prev->next = node->next;
	node->next->prev = node->prev;
	node->next = NULL;
	node->prev = NULL;
}
