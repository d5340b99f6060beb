// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_WAIT_ANY. */
#include "fixture.h"

static uint32_t words[TUTEX_WAIT_ANY_MAX];
static struct tutex_wait_entry entries[TUTEX_WAIT_ANY_MAX];
static struct waiter waiter, behind;

static struct request wait_on_first(unsigned int n)
{
	for (unsigned int i = 0; i < n; i++) {
		words[i] = i;
		entries[i] = (struct tutex_wait_entry){ .word = (uintptr_t)&words[i],
							.expected = i };
	}
	return wait_any(entries, n);
}

TEST_F(tutex, returns_the_index_and_leaves_every_queue)
{
	static const unsigned int lengths[] = { 1, 4, 5, TUTEX_WAIT_ANY_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		unsigned int n = lengths[i], chosen[] = { 0, n / 2, n - 1 };

		for (size_t j = 0; j < ARRAY_SIZE(chosen); j++) {
			park(&waiter, wait_on_first(n));
			ASSERT_EQ(1, issue(wake(&words[chosen[j]], 1, 0)));
			EXPECT_EQ(chosen[j], finish(&waiter));
		}
		EXPECT_EQ(0, module_stat(TUTEX_STAT_WAITERS));
	}
}

TEST_F(tutex, compares_every_word)
{
	struct request request = expired(wait_on_first(TUTEX_WAIT_ANY_MAX));

	EXPECT_EQ(-ETIMEDOUT, issue(request));
	for (int i = 0; i < TUTEX_WAIT_ANY_MAX; i++) {
		words[i]++;
		EXPECT_EQ(-EAGAIN, issue(request));
		words[i]--;
	}
}

TEST_F(tutex, second_wake_goes_to_the_next_in_line)
{
	share_one_cpu();
	park(&waiter, wait_on_first(2));
	park(&behind, wait_on(&words[1], 1, 0));
	raise_own_priority();
	ASSERT_EQ(1, issue(wake(&words[0], 1, 0)));
	ASSERT_EQ(1, issue(wake(&words[1], 1, 0)));
	EXPECT_EQ(0, finish(&waiter));
	EXPECT_EQ(0, finish(&behind));
}

TEST_F(tutex, word_named_twice_is_woken_once)
{
	entries[0].word = (uintptr_t)&words[0];
	entries[1] = entries[0];
	start(&waiter, wait_any(entries, 2));
	ASSERT_TRUE(await_waiters(&words[0], 0, 2));
	ASSERT_EQ(1, issue(wake(&words[0], TUTEX_WAKE_ALL, 0)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(tutex, entries_have_their_own_flags)
{
	uint8_t narrow[2] = { 0, 0xff };
	uint64_t wide = UINT64_MAX;
	const void *word[] = { &narrow[1], &wide, map_shared(-1) };

	entries[0] = (struct tutex_wait_entry){ (uintptr_t)word[0], 0xff, TUTEX_SIZE_8, 0 };
	entries[1] = (struct tutex_wait_entry){ (uintptr_t)word[1], wide, TUTEX_SIZE_64, 0 };
	entries[2] = (struct tutex_wait_entry){ (uintptr_t)word[2], 0, TUTEX_SHARED, 0 };
	for (int i = 0; i < 3; i++) {
		park(&waiter, wait_any(entries, 3));
		ASSERT_EQ(1, issue(wake(word[i], 1, entries[i].flags)));
		EXPECT_EQ(i, finish(&waiter));
	}
}

TEST_HARNESS_MAIN
