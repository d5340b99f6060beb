// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Deadlines: their range, their clocks, and time namespaces. */
#include <sched.h>

#include "sleeping.h"

static uint32_t word;
static struct waiter waiter;

static bool expires_on_time(struct request request, clockid_t clock)
{
	struct timespec then = deadline_in(clock, 20 * MILLISECOND);
	unsigned int flags = clock == CLOCK_REALTIME ? TUTEX_REALTIME : 0;

	return issue(until(request, then.tv_sec, then.tv_nsec, flags)) == -ETIMEDOUT &&
	       has_passed(clock, then);
}

TEST_F(sleeping, expires_and_not_early)
{
	EXPECT_TRUE(expires_on_time(variant->sleep(&word, 0), CLOCK_MONOTONIC));
	EXPECT_TRUE(expires_on_time(variant->sleep(&word, 0), CLOCK_REALTIME));
}

TEST_F(sleeping, malformed_or_past_deadline)
{
	struct request request = variant->sleep(&word, 0);

	for (unsigned int clock = 0; clock <= TUTEX_REALTIME; clock += TUTEX_REALTIME) {
		EXPECT_EQ(-EINVAL, issue(until(request, -1, 0, clock)));
		EXPECT_EQ(-EINVAL, issue(until(request, INT64_MIN, 0, clock)));
		EXPECT_EQ(-EINVAL, issue(until(request, 0, -1, clock)));
		EXPECT_EQ(-EINVAL, issue(until(request, 0, SECOND, clock)));
		EXPECT_EQ(-EINVAL, issue(until(request, 0, 1LL << 32, clock)));
		EXPECT_EQ(-ETIMEDOUT, issue(until(request, 0, 0, clock)));
		EXPECT_EQ(-ETIMEDOUT, issue(until(request, 0, SECOND - 1, clock)));
	}
}

TEST_F(sleeping, distant_deadline_sleeps_until_woken)
{
	/* Each overflows something: 32 bits of seconds, 64 of nanoseconds, 64 of seconds. */
	static const int64_t seconds[] = { 1LL << 32, INT64_MAX / SECOND, INT64_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++) {
		park(&waiter, until(variant->sleep(&word, 0), seconds[i], SECOND - 1, 0));
		ASSERT_TRUE(eventually(is_asleep(waiter.call.tid)));
		ASSERT_EQ(1, issue(variant->wake(&word, 0)));
		EXPECT_EQ(0, finish(&waiter));
	}
}

static void step_wall_clock(int64_t step)
{
	struct timespec then = deadline_in(CLOCK_REALTIME, step);

	must(clock_settime(CLOCK_REALTIME, &then) == 0);
}

TEST_F(sleeping, only_a_realtime_deadline_follows_the_wall_clock)
{
	struct waiter realtime;
	bool followed;

	if (!is_test_guest())
		SKIP(return, "it would set this machine's clock");
	park(&waiter, within(variant->sleep(&word, 0), HOUR, 0));
	park(&realtime, within(variant->sleep(&word, 0), HOUR, TUTEX_REALTIME));
	step_wall_clock(2 * HOUR);
	followed = eventually(call_returned(&realtime.call));
	step_wall_clock(-2 * HOUR);

	ASSERT_TRUE(followed);
	EXPECT_EQ(-ETIMEDOUT, finish(&realtime));
	ASSERT_EQ(1, issue(variant->wake(&word, 0)));
	EXPECT_EQ(0, finish(&waiter));
}

static long check_both_clocks(void *argument)
{
	struct request *request = argument;

	must(expires_on_time(*request, CLOCK_MONOTONIC));
	must(expires_on_time(*request, CLOCK_REALTIME));
	must(issue(expired(*request)) == -ETIMEDOUT);
	return 0;
}

TEST_F(sleeping, expires_by_the_clock_of_its_time_namespace)
{
	static const char *const offsets[] = { "monotonic 1000000 0", "monotonic -1 0" };
	struct request request = variant->sleep(&word, 0);

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		ASSERT_EQ(0, unshare(CLONE_NEWTIME));
		write_file("/proc/self/timens_offsets", offsets[i]);
		EXPECT_EQ(0, child_finish(child_start(check_both_clocks, &request)));
	}
}

TEST_HARNESS_MAIN
