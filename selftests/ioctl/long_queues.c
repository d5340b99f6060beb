// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Queues so long that a walk along one drops its lock on the way. Watches make them cheaply. */
#include <sys/resource.h>

#include "fixture.h"

/* TUTEX_WALK_STRIDE, in module/table.h. */
#define STRIDE 1024
#define LENGTH (2 * STRIDE + 50)

static uint32_t word, other;
static int fds[LENGTH];

/* The last waiter alone has bit 1 in its bitset. */
static void fill_queue(void)
{
	struct rlimit files = { LENGTH + 64, LENGTH + 64 };
	struct request request = watch(&word, 0, 0);

	must(setrlimit(RLIMIT_NOFILE, &files) == 0);
	for (int i = 0; i < LENGTH; i++) {
		request.args.wait.bitset = i == LENGTH - 1 ? 0x3 : 0x1;
		fds[i] = fds[i] ?: open_device();
		must(issue_on(fds[i], request) == 0);
	}
}

static bool just_first_are_woken(int n)
{
	for (int i = 0; i < LENGTH; i++)
		if (is_readable(fds[i]) != (i < n))
			return false;
	return true;
}

TEST_F(tutex, keeps_its_count_and_order)
{
	struct request last_only = wake(&word, TUTEX_WAKE_ALL, 0);

	fill_queue();
	EXPECT_EQ(LENGTH, issue(waiters(&word, 0)));
	EXPECT_EQ(STRIDE + 1, issue(wake(&word, STRIDE + 1, 0)));
	EXPECT_TRUE(just_first_are_woken(STRIDE + 1));
	last_only.args.wake.bitset = 0x2;
	EXPECT_EQ(1, issue(last_only));
	EXPECT_TRUE(is_readable(fds[LENGTH - 1]));

	fill_queue();
	EXPECT_EQ(LENGTH, issue(requeue(&word, &word, 0, TUTEX_WAKE_ALL, 0)));
	EXPECT_EQ(LENGTH, issue(requeue(&word, &other, 10, TUTEX_WAKE_ALL, 0)));
	EXPECT_EQ(0, issue(waiters(&word, 0)));
	EXPECT_EQ(2 * STRIDE, issue(wake_op(&word, 1, &other, 2 * STRIDE, 0)));
	EXPECT_TRUE(just_first_are_woken(10 + 2 * STRIDE));
}

static long shuttle(void *backwards)
{
	for (int round = 0; round < 10; round++) {
		must(issue(requeue(backwards ? &other : &word, backwards ? &word : &other, 0,
				   TUTEX_WAKE_ALL, 0)) >= 0);
		must(issue(waiters(&word, 0)) <= LENGTH);
	}
	return 0;
}

TEST_F(tutex, loses_nobody_to_walks_that_cross)
{
	struct call forwards, backwards;
	long left = LENGTH;

	fill_queue();
	call_start(&forwards, shuttle, NULL);
	call_start(&backwards, shuttle, &other);
	for (int i = 0; i < LENGTH; i += 8, left--)
		ASSERT_EQ(0, raw_ioctl(fds[i], TUTEX_IOC_UNWATCH, NULL));
	call_finish(&forwards);
	call_finish(&backwards);
	EXPECT_EQ(left, issue(wake_op(&word, TUTEX_WAKE_ALL, &other, TUTEX_WAKE_ALL, 0)));
}

TEST_HARNESS_MAIN
