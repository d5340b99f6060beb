// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_WAIT: the value check, at every size of word. */
#include "fixture.h"

static const struct {
	unsigned int flags, bytes;
} sizes[] = { { TUTEX_SIZE_8, 1 },
	      { TUTEX_SIZE_16, 2 },
	      { TUTEX_SIZE_32, 4 },
	      { TUTEX_SIZE_64, 8 } };

TEST_F(tutex, sleeps_until_woken)
{
	uint32_t word = 7;
	struct waiter waiter;

	park(&waiter, wait_on(&word, 7, 0));
	ASSERT_TRUE(eventually(is_asleep(waiter.call.tid)));
	ASSERT_EQ(1, issue(wake(&word, 1, 0)));
	EXPECT_EQ(0, finish(&waiter));
	EXPECT_EQ(7, word);
}

TEST_F(tutex, another_value_does_not_sleep)
{
	uint32_t word = 7;

	EXPECT_EQ(-EAGAIN, issue(within(wait_on(&word, 8, 0), SECOND, 0)));
	EXPECT_EQ(-EAGAIN, issue(expired(wait_on(&word, 8, 0))));
}

/* The early comparison cannot read an absent page, so the one under the lock must decide. */
TEST_F(tutex, another_value_in_an_absent_page_does_not_sleep)
{
	EXPECT_EQ(-EAGAIN, issue(expired(wait_on(map_shared(-1), 1, 0))));
}

TEST_F(tutex, compares_every_byte_of_the_word_and_no_other)
{
	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
		for (unsigned int changed = 0; changed < 24; changed++) {
			uint64_t memory[3] = {};
			bool inside = changed >= 8 && changed < 8 + sizes[size].bytes;

			((uint8_t *)memory)[changed] = 0x80;
			EXPECT_EQ(inside ? -EAGAIN : -ETIMEDOUT,
				  issue(expired(wait_on(&memory[1], 0, sizes[size].flags))));
		}
	}
}

TEST_F(tutex, largest_value_of_each_size)
{
	uint64_t word = UINT64_MAX;
	struct waiter waiter;

	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
		uint64_t largest = UINT64_MAX >> (64 - 8 * sizes[size].bytes);

		park(&waiter, wait_on(&word, largest, sizes[size].flags));
		ASSERT_EQ(1, issue(wake(&word, 1, sizes[size].flags)));
		EXPECT_EQ(0, finish(&waiter));
		if (largest < UINT64_MAX)
			EXPECT_EQ(-EINVAL, issue(wait_on(&word, largest + 1, sizes[size].flags)));
	}
}

TEST_F(tutex, word_is_aligned_to_its_size)
{
	uint64_t memory[2] = {};

	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++) {
		for (unsigned int offset = 0; offset < 8; offset++) {
			char *word = (char *)memory + offset;

			EXPECT_EQ(offset % sizes[size].bytes ? -EINVAL : -EAGAIN,
				  issue(wait_on(word, 1, sizes[size].flags)));
		}
	}
}

TEST_F(tutex, word_may_end_its_mapping)
{
	char *page = (char *)map(-1, 2 * PAGE, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE);

	ASSERT_EQ(0, mprotect(page + PAGE, PAGE, PROT_NONE));
	for (size_t size = 0; size < ARRAY_SIZE(sizes); size++)
		EXPECT_EQ(-EAGAIN,
			  issue(wait_on(page + PAGE - sizes[size].bytes, 1, sizes[size].flags)));
}

TEST_F(tutex, neighbouring_bytes_have_their_own_queues)
{
	uint8_t bytes[4] = {};
	struct waiter waiter[4];

	for (int i = 0; i < 4; i++)
		park(&waiter[i], wait_on(&bytes[i], 0, TUTEX_SIZE_8));
	for (int i = 0; i < 4; i++) {
		ASSERT_EQ(1, issue(wake(&bytes[i], TUTEX_WAKE_ALL, TUTEX_SIZE_8)));
		EXPECT_EQ(0, finish(&waiter[i]));
	}
}

TEST_F(tutex, sizes_at_one_address_share_a_queue)
{
	uint64_t word = 0;
	struct waiter waiter;

	park(&waiter, wait_on(&word, 0, TUTEX_SIZE_64));
	ASSERT_EQ(1, issue(wake(&word, 1, TUTEX_SIZE_8)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_HARNESS_MAIN
