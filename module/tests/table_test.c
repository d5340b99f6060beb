// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The futex table, filled with waiters that have no thread, as a watch's has none. */
#include <linux/prandom.h>

#include "support.h"

#define WORDS 6
#define LONG_QUEUE (2 * TUTEX_WALK_STRIDE + 10)

struct dummy {
	struct tutex_waiter waiter;
	struct tutex_sleeper sleeper;

	/* The model. */
	u64 word; /* 0 when not waiting */
	int arrival;
};

struct crowd {
	struct kunit *test;
	u64 words[WORDS];
	struct dummy *dummies;
	int size, arrivals;
};

static void mark_woken(struct tutex_sleeper *sleeper)
{
	atomic_set_release(&sleeper->state, TUTEX_WOKEN);
}

static struct tutex_bucket *bucket_at(u64 address)
{
	const struct tutex_key key = { .space = (unsigned long)current->mm, .offset = address };

	return tutex_bucket_of(&key);
}

/* All of its words but the last share one bucket. */
static struct crowd new_crowd(struct kunit *test, int size)
{
	const size_t span = (size_t)256 << tutex_table.bits;
	struct crowd crowd = { .test = test, .size = size };
	u64 start = test_map(test, span);
	int found = 0;

	for (u64 word = start; word < start + span && found < WORDS - 1; word += 4)
		if (bucket_at(word) == bucket_at(start))
			crowd.words[found++] = word;
	KUNIT_ASSERT_EQ(test, found, WORDS - 1);
	crowd.words[found] = test_map(test, PAGE_SIZE);

	crowd.dummies = kunit_kcalloc(test, size, sizeof(*crowd.dummies), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, crowd.dummies);
	return crowd;
}

static void arrive(struct crowd *crowd, struct dummy *dummy, u64 word, u32 bitset)
{
	const struct tutex_wait_args args = { .word = word, .bitset = bitset };

	*dummy = (struct dummy){
		.waiter.sleeper = &dummy->sleeper,
		.sleeper = { .state = ATOMIC_INIT(TUTEX_WAITING), .unpark = mark_woken },
		.word = word,
		.arrival = crowd->arrivals++,
	};
	KUNIT_EXPECT_EQ(crowd->test, tutex_waiter_get(&dummy->waiter, &args), 0);
	KUNIT_EXPECT_EQ(crowd->test, tutex_table_add(&dummy->waiter), 0);
}

static void leave(struct crowd *crowd, struct dummy *dummy)
{
	KUNIT_EXPECT_TRUE(crowd->test, tutex_sleeper_give_up(&dummy->sleeper));
	tutex_table_remove(&dummy->waiter);
	dummy->word = 0;
}

static void remove_all(struct crowd *crowd)
{
	for (int i = 0; i < crowd->size; i++)
		if (crowd->dummies[i].waiter.bucket)
			leave(crowd, &crowd->dummies[i]);
}

/* Send the oldest @count waiters on @from that match @bitset to the end of @to; 0 wakes them. */
static int model_take(struct crowd *crowd, u64 from, u32 bitset, int count, u64 to)
{
	int taken;

	for (taken = 0; taken < count; taken++) {
		struct dummy *oldest = NULL;

		for (struct dummy *each = crowd->dummies; each < crowd->dummies + crowd->size;
		     each++)
			if (each->word == from && (each->waiter.bitset & bitset) &&
			    (!oldest || each->arrival < oldest->arrival))
				oldest = each;
		if (!oldest)
			break;
		oldest->word = to;
		oldest->arrival = crowd->arrivals++;
	}
	return taken;
}

static void random_step(struct crowd *crowd, struct rnd_state *random)
{
	struct dummy *dummy = &crowd->dummies[prandom_u32_state(random) % crowd->size];
	u32 index = prandom_u32_state(random) % WORDS;
	u64 word = crowd->words[index];
	u64 other = crowd->words[(index + 1 + prandom_u32_state(random) % (WORDS - 1)) % WORDS];
	u32 bitset = 1 + prandom_u32_state(random) % 7;
	int count = prandom_u32_state(random) % 3, moves = prandom_u32_state(random) % 5;
	int expected;

	switch (prandom_u32_state(random) % 8) {
	case 0:
		expected = model_take(crowd, word, bitset, count, 0);
		KUNIT_EXPECT_EQ(crowd->test, test_wake(word, count, bitset), expected);
		break;
	case 1:
		expected = model_take(crowd, word, TUTEX_BITSET_ANY, count, 0);
		expected += model_take(crowd, word, TUTEX_BITSET_ANY, moves, other);
		KUNIT_EXPECT_EQ(crowd->test, test_requeue(word, other, count, moves), expected);
		break;
	default:
		if (!dummy->word)
			arrive(crowd, dummy, word, bitset);
		else if (!count)
			leave(crowd, dummy);
	}
}

static bool model_holds(const struct crowd *crowd)
{
	for (struct dummy *each = crowd->dummies; each < crowd->dummies + crowd->size; each++) {
		if (tutex_sleeper_waiting(&each->sleeper) != !!each->word)
			return false;
		if (each->waiter.bucket != (each->word ? bucket_at(each->word) : NULL))
			return false;
	}
	return true;
}

static void agrees_with_the_model(struct kunit *test)
{
	struct crowd crowd = new_crowd(test, 48);
	struct rnd_state random;
	int step;

	prandom_seed_state(&random, 2027);
	for (step = 0; step < 5000 && model_holds(&crowd); step++)
		random_step(&crowd, &random);
	KUNIT_EXPECT_EQ(test, step, 5000);
	remove_all(&crowd);
}

static struct crowd new_long_queue(struct kunit *test, u32 bitset)
{
	struct crowd crowd = new_crowd(test, LONG_QUEUE + 1);

	for (int i = 0; i < LONG_QUEUE; i++)
		arrive(&crowd, &crowd.dummies[i], crowd.words[0], bitset);
	return crowd;
}

static void a_crowd_is_one_entry_of_its_chain(struct kunit *test)
{
	struct crowd crowd = new_long_queue(test, 1);

	arrive(&crowd, &crowd.dummies[LONG_QUEUE], crowd.words[1], 1);
	KUNIT_EXPECT_EQ(test, hlist_count_nodes(&bucket_at(crowd.words[0])->chain), 2);
	remove_all(&crowd);
}

/* The walk's next waiter leaves, and a newcomer joins the end. */
static void leave_and_arrive(void *data)
{
	struct crowd *crowd = data;

	leave(crowd, &crowd->dummies[TUTEX_WALK_STRIDE]);
	arrive(crowd, &crowd->dummies[LONG_QUEUE], crowd->words[0], 1);
}

static void a_long_wake_keeps_its_place_and_its_end(struct kunit *test)
{
	struct crowd crowd = new_long_queue(test, 1);

	test_race(test, TUTEX_RACE_PAUSED, leave_and_arrive, &crowd);
	KUNIT_EXPECT_EQ(test, test_wake(crowd.words[0], TUTEX_WAKE_ALL, 1), LONG_QUEUE - 1);
	KUNIT_EXPECT_TRUE(test, tutex_sleeper_waiting(&crowd.dummies[LONG_QUEUE].sleeper));
	remove_all(&crowd);
}

static void a_long_requeue_keeps_the_order(struct kunit *test)
{
	struct crowd crowd = new_long_queue(test, 1);
	u64 to = crowd.words[WORDS - 1];

	test_race(test, TUTEX_RACE_PAUSED, leave_and_arrive, &crowd);
	KUNIT_EXPECT_EQ(test, test_requeue(crowd.words[0], to, 1, TUTEX_WAKE_ALL), LONG_QUEUE - 1);
	KUNIT_EXPECT_EQ(test, test_waiters(crowd.words[0], 0), 1);
	KUNIT_EXPECT_EQ(test, test_wake(to, LONG_QUEUE - 3, 1), LONG_QUEUE - 3);
	KUNIT_EXPECT_TRUE(test, tutex_sleeper_waiting(&crowd.dummies[LONG_QUEUE - 1].sleeper));
	remove_all(&crowd);
}

static void wake_everyone(void *data)
{
	struct crowd *crowd = data;

	KUNIT_EXPECT_EQ(crowd->test, test_wake(crowd->words[0], TUTEX_WAKE_ALL, 1), LONG_QUEUE);
}

static void a_walk_steps_over_a_bookmark(struct kunit *test)
{
	struct crowd crowd = new_long_queue(test, 1);

	/* This wake matches nobody, but must pause all the same. */
	test_race(test, TUTEX_RACE_PAUSED, wake_everyone, &crowd);
	KUNIT_EXPECT_EQ(test, test_wake(crowd.words[0], 1, 2), 0);
	KUNIT_EXPECT_TRUE(test, hlist_empty(&bucket_at(crowd.words[0])->chain));
	remove_all(&crowd);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(agrees_with_the_model),
	KUNIT_CASE(a_crowd_is_one_entry_of_its_chain),
	KUNIT_CASE(a_long_wake_keeps_its_place_and_its_end),
	KUNIT_CASE(a_long_requeue_keeps_the_order),
	KUNIT_CASE(a_walk_steps_over_a_bookmark),
	{},
};

static struct kunit_suite suite = { .name = "tutex_table", .test_cases = cases, .exit = test_exit };
kunit_test_suite(suite);
