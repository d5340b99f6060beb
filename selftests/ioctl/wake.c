// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The three plain wakes: whom they choose, and how many. */
#include "fixture.h"

static uint32_t word, other;
static struct waiter waiter[6];

static struct request wait_for_bits(uint32_t bitset)
{
	struct request request = wait_on(&word, 0, 0);

	request.args.wait.bitset = bitset;
	return request;
}

static long wake_bits(uint32_t bitset, int count)
{
	struct request request = wake(&word, count, 0);

	request.args.wake.bitset = bitset;
	return issue(request);
}

TEST_F(tutex, is_not_remembered)
{
	EXPECT_EQ(0, issue(wake(&word, 1, 0)));
	EXPECT_EQ(0, raw_ioctl(device, TUTEX_IOC_WAKE_ONE, &word));
	EXPECT_EQ(-ETIMEDOUT, issue(expired(wait_on(&word, 0, 0))));
}

TEST_F(tutex, oldest_first_and_no_more_than_asked)
{
	park_all(waiter, 6, wait_on(&word, 0, 0));
	ASSERT_EQ(0, issue(wake(&other, TUTEX_WAKE_ALL, 0)));
	ASSERT_EQ(0, issue(wake(&word, 0, 0)));
	ASSERT_EQ(1, raw_ioctl(device, TUTEX_IOC_WAKE_ONE, &word));
	EXPECT_EQ(0, finish(&waiter[0]));
	ASSERT_EQ(2, issue(wake(&word, 2, 0)));
	EXPECT_TRUE(all_woken(&waiter[1], 2));
	EXPECT_EQ(3, issue(waiters(&word, 0)));
	ASSERT_EQ(3, issue(wake(&word, TUTEX_WAKE_ALL, 0)));
	EXPECT_TRUE(all_woken(&waiter[3], 3));
}

TEST_F(tutex, order_survives_departures)
{
	catch_signal(SIGUSR1, 0);
	park_all(waiter, 5, wait_on(&word, 0, 0));
	for (int i = 0; i < 5; i += 2) {
		pthread_kill(waiter[i].call.thread, SIGUSR1);
		EXPECT_EQ(-EINTR, finish(&waiter[i]));
	}
	park(&waiter[5], wait_on(&word, 0, 0));
	for (int i = 1; i < 6; i += 2) {
		ASSERT_EQ(1, issue(wake(&word, 1, 0)));
		EXPECT_EQ(0, finish(&waiter[i]));
	}
}

TEST_F(tutex, bitsets_must_overlap)
{
	park(&waiter[0], wait_for_bits(0x1));
	park(&waiter[1], wait_for_bits(0x6));
	park(&waiter[2], wait_for_bits(0x80000000));
	park(&waiter[3], wait_for_bits(0x2));

	ASSERT_EQ(0, wake_bits(0x8, TUTEX_WAKE_ALL));
	ASSERT_EQ(1, wake_bits(0x2, 1));
	EXPECT_EQ(0, finish(&waiter[1]));
	ASSERT_EQ(2, wake_bits(0x80000002, TUTEX_WAKE_ALL));
	EXPECT_TRUE(all_woken(&waiter[2], 2));
	ASSERT_EQ(1, raw_ioctl(device, TUTEX_IOC_WAKE_ONE, &word));
	EXPECT_EQ(0, finish(&waiter[0]));
}

static long wait_then_poll(void *unused)
{
	raise_own_priority();
	must(issue(wait_on(&word, 0, 0)) == 0);
	return is_readable(device);
}

/* Whoever a waker has claimed cannot time out or be killed, so must not be kept waiting. */
TEST_F(tutex, first_woken_cannot_preempt_the_waking_of_the_rest)
{
	const struct request ways[] = { wake(&word, 2, 0), requeue(&word, &other, 2, 0, 0),
					wake_op(&word, 2, &other, 0, 0) };
	struct call urgent;

	share_one_cpu();
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		call_start(&urgent, wait_then_poll, NULL);
		ASSERT_TRUE(await_waiters(&word, 0, 1));
		ASSERT_EQ(0, issue(watch(&word, 0, 0)));
		ASSERT_EQ(2, issue(ways[i]));
		EXPECT_TRUE(call_finish(&urgent));
	}
}

TEST_F(tutex, any_descriptor_serves_any_word)
{
	park(&waiter[0], wait_on(&word, 0, 0));
	ASSERT_EQ(1, issue_on(open_device(), wake(&word, 1, 0)));
	EXPECT_EQ(0, finish(&waiter[0]));
}

TEST_F(tutex, batch_counts_each_word_apart)
{
	uint32_t idle = 0;
	uint64_t batch[] = { (uintptr_t)&word, (uintptr_t)&idle, (uintptr_t)&other };
	uint64_t twice[] = { (uintptr_t)&word, (uintptr_t)&word };

	park(&waiter[0], wait_on(&other, 0, 0));
	park_all(&waiter[1], 4, wait_on(&word, 0, 0));
	ASSERT_EQ(0, issue(wake_many(batch, 0, 2, 0)));
	ASSERT_EQ(0, issue(wake_many(batch, 3, 0, 0)));
	ASSERT_EQ(3, issue(wake_many(batch, 3, 2, 0)));
	EXPECT_TRUE(all_woken(waiter, 3));
	ASSERT_EQ(2, issue(wake_many(twice, 2, 1, 0)));
	EXPECT_TRUE(all_woken(&waiter[3], 2));
}

TEST_F(tutex, batch_has_a_limit)
{
	static uint32_t words[TUTEX_WAKE_MANY_MAX + 1];
	static uint64_t batch[TUTEX_WAKE_MANY_MAX + 1];

	for (size_t i = 0; i < ARRAY_SIZE(batch); i++)
		batch[i] = (uintptr_t)&words[i];
	park(&waiter[0], wait_on(&words[0], 0, 0));
	park(&waiter[1], wait_on(&words[TUTEX_WAKE_MANY_MAX - 1], 0, 0));

	EXPECT_EQ(-E2BIG, issue(wake_many(batch, TUTEX_WAKE_MANY_MAX + 1, 1, 0)));
	/* The size of this one, in bytes, wraps to 8 in 32 bits. */
	EXPECT_EQ(-E2BIG, issue(wake_many(batch, 0x20000001, 1, 0)));
	ASSERT_EQ(2, issue(wake_many(batch, TUTEX_WAKE_MANY_MAX, 1, 0)));
	EXPECT_TRUE(all_woken(waiter, 2));
}

TEST_HARNESS_MAIN
