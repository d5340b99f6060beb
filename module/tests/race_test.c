// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Both orders of each race. The test thread waits, with a deadline that has
 * passed already; at a chosen point it is held while a rival runs.
 */
#include "support.h"

struct race_state {
	u64 word, other;
	int rival_result;
};

struct race {
	const char *name;
	int (*wait)(u64 word);
	int signal; /* pending from the start */
	enum tutex_race point;
	void (*rival)(void *state);

	int result, rival_result;
	u32 word_after;
};

/* What the test thread does */

static int futex_wait(u64 word)
{
	const struct tutex_wait_args args = { .word = word, .bitset = 1, .flags = TUTEX_TIMED };

	return tutex_op_wait(&args);
}

/* On the word and on the other word, which is its neighbour. */
static int wait_on_both(u64 word)
{
	const struct tutex_wait_entry entries[] = { { .word = word }, { .word = word + 4 } };
	const struct tutex_wait_any_args args = { .entries = word + 8,
						  .n = 2,
						  .flags = TUTEX_TIMED };

	if (copy_to_user(u64_to_user_ptr(args.entries), entries, sizeof(entries)))
		return -EFAULT;
	return tutex_op_wait_any(&args);
}

static int acquire(u64 word)
{
	const struct tutex_acquire_args args = { .word = word, .flags = TUTEX_TIMED };

	return tutex_op_acquire(&args);
}

/* What the rival does */

static void store_and_wake(void *data)
{
	struct race_state *state = data;

	test_store(state->word, 1);
	state->rival_result = test_wake(state->word, 1, 1);
}

static void requeue(void *data)
{
	struct race_state *state = data;

	state->rival_result = test_requeue(state->word, state->other, 0, 1);
}

/* In these, the rival's result has one decimal digit for each call. */

static void requeue_then_wake(void *data)
{
	struct race_state *state = data;

	requeue(state);
	state->rival_result = 10 * state->rival_result + test_wake(state->word, 1, 1);
	state->rival_result = 10 * state->rival_result + test_wake(state->other, 1, 1);
}

static void wake_then_requeue(void *data)
{
	struct race_state *state = data;

	state->rival_result = 10 * test_wake(state->word, 1, 1);
	state->rival_result += test_requeue(state->word, state->other, 0, 1);
}

static void wake_other_then_word(void *data)
{
	struct race_state *state = data;

	state->rival_result = 10 * test_wake(state->other, 1, 1);
	state->rival_result += test_wake(state->word, 1, 1);
}

/* The end of a requeue that picked the waiter a moment before it gave up. */
static void finish_a_requeue(void *data)
{
	struct race_state *state = data;
	struct tutex_bucket *bucket, *to_bucket;
	struct tutex_word from, to;
	struct tutex_walk walk;

	WARN_ON(tutex_word_get(&from, state->word, 0, TUTEX_READ));
	WARN_ON(tutex_word_get(&to, state->other, 0, TUTEX_READ));
	bucket = tutex_bucket_of(&from.key);
	to_bucket = tutex_bucket_of(&to.key);

	tutex_buckets_lock(bucket, to_bucket);
	tutex_walk_begin(&walk, &from.key, bucket, to_bucket);
	state->rival_result = !!walk.next;
	if (walk.next)
		tutex_table_move(walk.next, &to.key, to_bucket);
	tutex_buckets_unlock(bucket, to_bucket);
}

static void release_with(struct race_state *state, u32 flags)
{
	const struct tutex_word_args args = { .word = state->word, .flags = flags };

	state->rival_result = tutex_op_release(&args);
}

static void release(void *data)
{
	release_with(data, 0);
}

static void handoff(void *data)
{
	release_with(data, TUTEX_HANDOFF);
}

static void release_and_steal(void *data)
{
	struct race_state *state = data;

	release(state);
	state->rival_result = 10 * state->rival_result + !acquire(state->word);
}

static void handoff_and_steal(void *data)
{
	struct race_state *state = data;

	handoff(state);
	state->rival_result = 10 * state->rival_result + !acquire(state->word);
}

#define COUNTED TUTEX_RACE_COUNTED
#define QUEUED TUTEX_RACE_QUEUED
#define LEAVING TUTEX_RACE_LEAVING
#define GAVE_UP TUTEX_RACE_GAVE_UP
#define UNLINKING TUTEX_RACE_UNLINKING
#define INTERRUPTED (-ERESTARTNOHAND)

static const struct race races[] = {
	{ "wake, queueing", futex_wait, 0, COUNTED, store_and_wake, -EAGAIN, 0, 1 },
	{ "queueing, wake", futex_wait, 0, QUEUED, store_and_wake, 0, 1, 1 },
	{ "wake, timeout", futex_wait, 0, LEAVING, store_and_wake, 0, 1, 1 },
	{ "timeout, wake", futex_wait, 0, GAVE_UP, store_and_wake, -ETIMEDOUT, 0, 1 },
	{ "wake, signal", futex_wait, SIGUSR1, LEAVING, store_and_wake, 0, 1, 1 },
	{ "signal, wake", futex_wait, SIGUSR1, GAVE_UP, store_and_wake, INTERRUPTED, 0, 1 },
	{ "wake, requeue", futex_wait, 0, QUEUED, wake_then_requeue, 0, 10, 0 },
	{ "requeue, wake", futex_wait, 0, QUEUED, requeue_then_wake, 0, 101, 0 },
	{ "requeue, timeout", futex_wait, 0, LEAVING, requeue, -ETIMEDOUT, 1, 0 },
	{ "timeout, requeue", futex_wait, 0, GAVE_UP, requeue, -ETIMEDOUT, 0, 0 },
	{ "requeue, unlinking", futex_wait, 0, UNLINKING, finish_a_requeue, -ETIMEDOUT, 1, 0 },
	{ "two wakes, one sleeper", wait_on_both, 0, QUEUED, wake_other_then_word, 1, 10, 0 },

	{ "release, queueing", acquire, 0, COUNTED, release, 0, 0, 0 },
	{ "queueing, release", acquire, 0, QUEUED, release, 0, 1, 0 },
	{ "ticket, queueing", acquire, 0, COUNTED, handoff, 0, 0, 0 },
	{ "queueing, ticket", acquire, 0, QUEUED, handoff, 0, 1, 0 },
	{ "release, timeout", acquire, 0, LEAVING, release, 0, 1, 0 },
	{ "timeout, release", acquire, 0, GAVE_UP, release, -ETIMEDOUT, 0, 1 },
	{ "ticket, timeout", acquire, 0, LEAVING, handoff, 0, 1, 0 },
	{ "timeout, ticket", acquire, 0, GAVE_UP, handoff, -ETIMEDOUT, 0, 1 },
	{ "ticket, signal", acquire, SIGUSR1, LEAVING, handoff, 0, 1, 0 },
	{ "signal, ticket", acquire, SIGUSR1, GAVE_UP, handoff, INTERRUPTED, 0, 1 },
	{ "release, thief", acquire, 0, QUEUED, release_and_steal, -ETIMEDOUT, 11, 0 },
	{ "ticket, thief", acquire, 0, QUEUED, handoff_and_steal, 0, 10, 0 },
	{ "release, kill", acquire, SIGKILL, LEAVING, release, -EINTR, 1, 1 },
	{ "ticket, kill", acquire, SIGKILL, LEAVING, handoff, -EINTR, 1, 1 },
};

KUNIT_ARRAY_PARAM_DESC(race, races, name);

static struct race_state new_state(struct kunit *test)
{
	u64 word = test_map(test, PAGE_SIZE);

	test_store(word, 0);
	return (struct race_state){ .word = word, .other = word + 4, .rival_result = -1 };
}

static void in_this_order(struct kunit *test)
{
	const struct race *race = test->param_value;
	struct race_state state = new_state(test);

	if (race->signal)
		test_raise(test, race->signal);
	test_race(test, race->point, race->rival, &state);

	KUNIT_EXPECT_EQ(test, race->wait(state.word), race->result);
	KUNIT_EXPECT_EQ(test, state.rival_result, race->rival_result);
	KUNIT_EXPECT_EQ(test, test_load(state.word), race->word_after);
}

/* A waker that is delayed between claiming and unparking. */
static LIST_HEAD(claimed);
static bool unparked;

static void unpark(struct work_struct *work)
{
	WRITE_ONCE(unparked, true);
	if (!list_empty(&claimed))
		tutex_unpark(list_first_entry(&claimed, struct tutex_sleeper, link), TUTEX_ANY_CPU);
}

static DECLARE_DELAYED_WORK(unpark_work, unpark);

static void claim_and_unpark_later(void *data)
{
	struct race_state *state = data;
	struct tutex_bucket *bucket;
	struct tutex_word word;
	struct tutex_walk walk;

	WARN_ON(tutex_word_get(&word, state->word, 0, TUTEX_READ));
	bucket = tutex_bucket_of(&word.key);

	spin_lock(&bucket->lock);
	tutex_walk_begin(&walk, &word.key, bucket, bucket);
	state->rival_result = tutex_claim_waiters(&walk, 1, 1, &claimed);
	spin_unlock(&bucket->lock);
	schedule_delayed_work(&unpark_work, HZ / 10);
}

static void a_claimed_sleeper_stays_for_its_waker(struct kunit *test)
{
	struct race_state state = new_state(test);

	INIT_LIST_HEAD(&claimed);
	unparked = false;
	test_race(test, LEAVING, claim_and_unpark_later, &state);

	KUNIT_EXPECT_EQ(test, futex_wait(state.word), 0);
	KUNIT_EXPECT_EQ(test, state.rival_result, 1);
	KUNIT_EXPECT_TRUE(test, READ_ONCE(unparked));
	flush_delayed_work(&unpark_work);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(in_this_order, race_gen_params),
	KUNIT_CASE(a_claimed_sleeper_stays_for_its_waker),
	{},
};

static struct kunit_suite suite = { .name = "tutex_race", .test_cases = cases, .exit = test_exit };
kunit_test_suite(suite);
