// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The treap, against a model that is just a number on each node: its place in line. */
#include <linux/prandom.h>

#include "support.h"
#include "treap.h"

#define NODES 200
#define KEYS 40
#define CROWD 10000

struct modelled {
	struct tutex_treap_node node;
	bool queued;
	int place;
};

struct shape {
	int keys, waiters, depth;
};

/* Check the order, the heap and the rings of the subtree at @node, between two bounds. */
static void survey(struct kunit *test, const struct tutex_treap_node *node,
		   const struct tutex_key *above, const struct tutex_key *below, int depth,
		   struct shape *shape)
{
	const struct tutex_treap_node *waiter = node;
	u32 length = 0;

	if (!node)
		return;

	KUNIT_ASSERT_TRUE_MSG(test, !above || tutex_key_less(above, &node->key),
			      "the keys are out of search order");
	KUNIT_ASSERT_TRUE_MSG(test, !below || tutex_key_less(&node->key, below),
			      "the keys are out of search order");
	KUNIT_ASSERT_TRUE_MSG(test, !node->left || node->left->priority >= node->priority,
			      "a child has a smaller priority than its parent");
	KUNIT_ASSERT_TRUE_MSG(test, !node->right || node->right->priority >= node->priority,
			      "a child has a smaller priority than its parent");
	do {
		KUNIT_ASSERT_TRUE(test, tutex_key_equal(&waiter->key, &node->key));
		KUNIT_ASSERT_PTR_EQ(test, waiter->next->prev, waiter);
		waiter = waiter->next;
		length++;
	} while (waiter != node);
	KUNIT_ASSERT_EQ(test, node->length, length);

	shape->keys++;
	shape->waiters += length;
	shape->depth = max(shape->depth, depth);
	survey(test, node->left, above, &node->key, depth + 1, shape);
	survey(test, node->right, &node->key, below, depth + 1, shape);
}

static struct shape shape_of(struct kunit *test, const struct tutex_treap *treap)
{
	struct shape shape = {};

	survey(test, treap->top, NULL, NULL, 1, &shape);
	return shape;
}

static struct tutex_treap_node *model_first(struct modelled *nodes, const struct tutex_key *key)
{
	struct modelled *first = NULL;

	for (struct modelled *each = nodes; each < nodes + NODES; each++)
		if (each->queued && tutex_key_equal(&each->node.key, key) &&
		    (!first || each->place < first->place))
			first = each;
	return first ? &first->node : NULL;
}

static void run_against_model(struct kunit *test, u64 seed)
{
	struct modelled *nodes = kunit_kcalloc(test, NODES, sizeof(*nodes), GFP_KERNEL);
	struct tutex_treap treap = {};
	struct rnd_state random;
	int queued = 0;

	KUNIT_ASSERT_NOT_NULL(test, nodes);
	prandom_seed_state(&random, seed);
	for (int step = 1; step <= 1500; step++) {
		struct modelled *one = &nodes[prandom_u32_state(&random) % NODES];

		if (one->queued) {
			tutex_treap_remove(&treap, &one->node);
		} else {
			u32 key = prandom_u32_state(&random) % KEYS;
			bool lifo = prandom_u32_state(&random) & 1;

			one->node.key = (struct tutex_key){ .space = key % 3, .offset = key / 3 };
			one->place = lifo ? -step : step;
			tutex_treap_push(&treap, &one->node, lifo, seed);
		}
		one->queued = !one->queued;
		queued += one->queued ? 1 : -1;

		KUNIT_ASSERT_EQ(test, tutex_treap_queued(&one->node), one->queued);
		KUNIT_ASSERT_PTR_EQ_MSG(test, tutex_treap_first(&treap, &one->node.key),
					model_first(nodes, &one->node.key), "seed %llu, step %d",
					seed, step);
		KUNIT_ASSERT_EQ(test, shape_of(test, &treap).waiters, queued);
	}
}

static void agrees_with_the_model(struct kunit *test)
{
	for (u64 seed = 1; seed <= 3; seed++)
		run_against_model(test, seed * 0x0123456789abcdefULL);
}

/* Queue CROWD waiters, whose keys are @stride bytes apart. */
static void push_crowd(struct kunit *test, struct tutex_treap *treap, u64 stride)
{
	struct tutex_treap_node *nodes = kunit_kcalloc(test, CROWD, sizeof(*nodes), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, nodes);
	for (int i = 0; i < CROWD; i++) {
		nodes[i].key.offset = i * stride;
		tutex_treap_push(treap, &nodes[i], false, 0xfedcba9876543210ULL);
	}
}

static void a_crowd_is_one_node(struct kunit *test)
{
	struct tutex_treap_node loner = { .key.offset = 4 * TUTEX_SEMA_ROOTS };
	struct tutex_treap treap = {};
	struct shape shape;

	push_crowd(test, &treap, 0);
	tutex_treap_push(&treap, &loner, false, 1);

	shape = shape_of(test, &treap);
	KUNIT_EXPECT_EQ(test, shape.waiters, CROWD + 1);
	KUNIT_EXPECT_EQ(test, shape.keys, 2);
	KUNIT_EXPECT_PTR_EQ(test, tutex_treap_first(&treap, &loner.key), &loner);
}

/* The keys of one root, in rising order, would turn a plain search tree into a list. */
static void sorted_keys_stay_shallow(struct kunit *test)
{
	struct tutex_treap treap = {};
	struct shape shape;

	push_crowd(test, &treap, 4 * TUTEX_SEMA_ROOTS);

	shape = shape_of(test, &treap);
	KUNIT_EXPECT_EQ(test, shape.keys, CROWD);
	KUNIT_EXPECT_LE(test, shape.depth, 3 * ilog2(CROWD));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(agrees_with_the_model),
	KUNIT_CASE(a_crowd_is_one_node),
	KUNIT_CASE(sorted_keys_stay_shallow),
	{},
};

static struct kunit_suite suite = { .name = "tutex_treap", .test_cases = cases };
kunit_test_suite(suite);
