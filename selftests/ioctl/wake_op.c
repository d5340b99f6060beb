// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_WAKE_OP. */
#include "fixture.h"

#define ADDITIONS 5000

static uint32_t word, op_word;

TEST_F(tutex, operations)
{
	static const struct {
		uint32_t op;
		int32_t operand;
		uint32_t result;
	} cases[] = {
		{ TUTEX_OP_SET, -2, 0xfffffffe },   { TUTEX_OP_ADD, 0x1000000a, 0x00000016 },
		{ TUTEX_OP_ADD, -13, 0xefffffff },  { TUTEX_OP_OR, 0xa, 0xf000000e },
		{ TUTEX_OP_ANDN, 0xa, 0xf0000004 }, { TUTEX_OP_XOR, 0xa, 0xf0000006 },
	};
	struct request request = wake_op(&word, 1, &op_word, 1, 0);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		op_word = 0xf000000c;
		request.args.wake_op.operation.op = cases[i].op;
		request.args.wake_op.operation.operand = cases[i].operand;
		EXPECT_EQ(0, issue(request));
		EXPECT_EQ(cases[i].result, op_word);
	}
}

TEST_F(tutex, comparisons_are_signed_and_see_the_old_value)
{
	/* Whether each holds against 0, for an old value of -1, 0 and 1. */
	static const bool holds[][3] = {
		[TUTEX_CMP_EQ] = { 0, 1, 0 }, [TUTEX_CMP_NE] = { 1, 0, 1 },
		[TUTEX_CMP_LT] = { 1, 0, 0 }, [TUTEX_CMP_LE] = { 1, 1, 0 },
		[TUTEX_CMP_GT] = { 0, 0, 1 }, [TUTEX_CMP_GE] = { 0, 1, 1 },
	};
	struct request request = wake_op(&word, 1, &op_word, 1, 0);

	for (size_t cmp = 0; cmp < ARRAY_SIZE(holds); cmp++) {
		for (int old = -1; old <= 1; old++) {
			op_word = old;
			ASSERT_EQ(0, issue(watch(&op_word, op_word, 0)));
			request.args.wake_op.operation.cmp = cmp;
			EXPECT_EQ((long)holds[cmp][old + 1], issue(request));
			EXPECT_EQ(holds[cmp][old + 1], is_readable(device));
		}
	}
}

TEST_F(tutex, each_word_has_its_count)
{
	struct waiter first[3], second[3];

	park_all(first, 3, wait_on(&word, 0, 0));
	park_all(second, 3, wait_on(&op_word, 0, 0));
	ASSERT_EQ(3, issue(wake_op(&word, 1, &op_word, 2, 0)));
	EXPECT_TRUE(all_woken(first, 1) && all_woken(second, 2));

	/* The condition fails now, so only the first word is woken. */
	ASSERT_EQ(2, issue(wake_op(&word, 9, &op_word, 9, 0)));
	EXPECT_TRUE(all_woken(&first[1], 2));
	ASSERT_EQ(1, issue(wake(&op_word, 9, 0)));
	EXPECT_EQ(0, finish(&second[2]));
}

TEST_F(tutex, both_words_may_be_one)
{
	struct waiter waiter[2];

	park_all(waiter, 2, wait_on(&word, 0, 0));
	ASSERT_EQ(2, issue(wake_op(&word, 1, &word, 9, 0)));
	EXPECT_TRUE(all_woken(waiter, 2));
	EXPECT_EQ(1, word);
}

TEST_F(tutex, keeps_the_value_of_a_page_that_it_must_copy)
{
	int fd = new_memfd(PAGE, 0);
	uint32_t *original = map_shared(fd);
	uint32_t *copy = map(fd, PAGE, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE);

	*original = 41;
	EXPECT_EQ(0, issue(wake_op(&word, 1, copy, 1, 0)));
	EXPECT_EQ(42, *copy);
	EXPECT_EQ(41, *original);
}

static long add_in_kernel(void *unused)
{
	for (int i = 0; i < ADDITIONS; i++)
		must(issue(wake_op(&word, 1, &op_word, 1, 0)) == 0);
	return ADDITIONS;
}

TEST_F(tutex, is_atomic_against_user_space)
{
	uint32_t added = 0;
	struct call kernel;

	call_start(&kernel, add_in_kernel, NULL);
	for (; !call_returned(&kernel); added++)
		__atomic_fetch_add(&op_word, 1, __ATOMIC_RELAXED);
	added += call_finish(&kernel);
	EXPECT_EQ(added, op_word);
}

TEST_HARNESS_MAIN
