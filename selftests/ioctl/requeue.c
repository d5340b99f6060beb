// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_REQUEUE. */
#include "fixture.h"

static uint32_t from, to;
static struct waiter waiter[6];

TEST_F(tutex, wakes_the_first_and_moves_the_next_to_the_back)
{
	park_all(waiter, 1, wait_on(&from, 0, 0));
	park(&waiter[1], wait_on(&to, 0, 0));
	park_all(&waiter[2], 3, wait_on(&from, 0, 0));

	ASSERT_EQ(0, issue(requeue(&from, &to, 0, 0, 0)));
	ASSERT_EQ(3, issue(requeue(&from, &to, 1, 2, 0)));
	EXPECT_EQ(0, finish(&waiter[0]));
	EXPECT_EQ(3, issue(waiters(&to, 0)));
	for (int i = 1; i < 5; i++) {
		ASSERT_EQ(1, issue(wake(i < 4 ? &to : &from, 1, 0)));
		EXPECT_EQ(0, finish(&waiter[i]));
	}
}

TEST_F(tutex, to_the_same_word_keeps_the_order)
{
	park_all(waiter, 3, wait_on(&from, 0, 0));
	ASSERT_EQ(1, issue(requeue(&from, &from, 0, 1, 0)));
	ASSERT_EQ(3, issue(requeue(&from, &from, 0, TUTEX_WAKE_ALL, 0)));
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(1, issue(wake(&from, 1, 0)));
		EXPECT_EQ(0, finish(&waiter[i]));
	}
}

TEST_F(tutex, compares_the_whole_word)
{
	uint64_t wide = 1ULL << 40, target = 0;
	struct request request = requeue(&wide, &target, 0, 1, TUTEX_COMPARE | TUTEX_SIZE_64);

	park(&waiter[0], wait_on(&wide, wide, TUTEX_SIZE_64));
	ASSERT_EQ(-EAGAIN, issue(request));
	request.args.requeue.expected = wide;
	ASSERT_EQ(1, issue(request));
	ASSERT_EQ(1, issue(wake(&target, 1, 0)));
	EXPECT_EQ(0, finish(&waiter[0]));
}

TEST_F(tutex, compares_a_page_never_touched)
{
	uint32_t *fresh = map_shared(-1);

	EXPECT_EQ(0, issue(requeue(fresh, &to, 1, 1, TUTEX_COMPARE)));
}

TEST_F(tutex, moved_waiter_keeps_its_bitset)
{
	struct request request = wait_on(&from, 0, 0), others = wake(&to, 1, 0);

	request.args.wait.bitset = 0x1;
	others.args.wake.bitset = ~0x1U;
	park(&waiter[0], request);
	ASSERT_EQ(1, issue(requeue(&from, &to, 0, 1, 0)));
	ASSERT_EQ(0, issue(others));
	ASSERT_EQ(1, issue(wake(&to, 1, 0)));
	EXPECT_EQ(0, finish(&waiter[0]));
}

TEST_F(tutex, moved_waiter_can_leave)
{
	catch_signal(SIGUSR1, 0);
	park(&waiter[0], wait_on(&from, 0, 0));
	ASSERT_EQ(1, issue(requeue(&from, &to, 0, 1, 0)));
	pthread_kill(waiter[0].call.thread, SIGUSR1);
	EXPECT_EQ(-EINTR, finish(&waiter[0]));
	EXPECT_EQ(0, issue(waiters(&to, 0)));
}

TEST_F(tutex, moves_watches_and_entries_of_a_wait_any)
{
	uint32_t idle = 0;
	struct tutex_wait_entry entries[] = { { .word = (uintptr_t)&idle },
					      { .word = (uintptr_t)&from } };
	int fd = armed(watch(&from, 0, 0));

	park(&waiter[0], wait_any(entries, 2));
	ASSERT_EQ(2, issue(requeue(&from, &to, 0, TUTEX_WAKE_ALL, 0)));
	EXPECT_FALSE(is_readable(fd));
	ASSERT_EQ(2, issue(wake(&to, TUTEX_WAKE_ALL, 0)));
	EXPECT_TRUE(is_readable(fd));
	EXPECT_EQ(1, finish(&waiter[0]));
}

TEST_F(tutex, moves_another_process_to_memory_that_it_never_mapped)
{
	uint32_t *first = map_shared(-1), *second;
	pid_t child = park_child(wait_on(first, 0, TUTEX_SHARED));

	second = map_shared(-1);
	ASSERT_EQ(1, issue(requeue(first, second, 0, 1, TUTEX_SHARED)));
	ASSERT_EQ(1, issue(requeue(second, &to, 0, 1, TUTEX_SHARED)));
	munmap(second, PAGE);
	ASSERT_EQ(1, issue(wake(&to, 1, TUTEX_SHARED)));
	EXPECT_EQ(0, child_finish(child));
}

TEST_HARNESS_MAIN
