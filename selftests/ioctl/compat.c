// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every call once, through the library. This is also built for 32 bits with each size of time_t,
 * and must give the same results there.
 */
#include <poll.h>
#include <signal.h>
#include <tutex.h>

#include "../support/support.h"
#include "kselftest_harness.h"

#define LATEST_TIME ((time_t)(UINT64_MAX >> (65 - 8 * sizeof(time_t))))

static const struct timespec long_ago;
static uint32_t other;

/* In a 32-bit program the stack is above 2 GiB, where extending a pointer's sign would show. */
static long wait_for_ever(void *word)
{
	struct timespec latest = { .tv_sec = LATEST_TIME, .tv_nsec = SECOND - 1 };

	return tutex_wait(word, 0, &latest, 0);
}

static void park(struct call *call, uint32_t *word)
{
	call_start(call, wait_for_ever, word);
	must(await_waiters(word, 0, 1));
}

TEST(deadlines)
{
	struct timespec negative = { .tv_sec = -1 }, overfull = { .tv_nsec = SECOND };
	struct timespec soon = deadline_in(CLOCK_MONOTONIC, 20 * MILLISECOND);
	uint32_t word = 0;

	ASSERT_STREQ("device", tutex_backend_name());
	EXPECT_EQ(-ETIMEDOUT, tutex_wait(&word, 0, &soon, 0));
	EXPECT_TRUE(has_passed(CLOCK_MONOTONIC, soon));
	soon = deadline_in(CLOCK_REALTIME, 20 * MILLISECOND);
	EXPECT_EQ(-ETIMEDOUT, tutex_semacquire(&word, &soon, TUTEX_REALTIME));
	EXPECT_TRUE(has_passed(CLOCK_REALTIME, soon));
	EXPECT_EQ(-EINVAL, tutex_wait(&word, 0, &negative, 0));
	EXPECT_EQ(-EINVAL, tutex_wait(&word, 0, &overfull, 0));
}

TEST(words)
{
	uint64_t wide __attribute__((aligned(8))) = 1ULL << 40;

	EXPECT_EQ(-EAGAIN, tutex_wait(&wide, 0, &long_ago, TUTEX_SIZE_64));
	EXPECT_EQ(-ETIMEDOUT, tutex_wait(&wide, wide, &long_ago, TUTEX_SIZE_64));
	EXPECT_EQ(-EFAULT, tutex_wait(NULL, 0, NULL, 0));
	EXPECT_EQ(-EINVAL, tutex_wait((char *)&wide + 1, 0, NULL, 0));
}

TEST(wakes)
{
	struct tutex_operation add = { TUTEX_OP_ADD, -1, TUTEX_CMP_EQ, 0 };
	uint32_t word = 0;
	const void *batch[] = { &other, &word };
	struct call call;

	park(&call, &word);
	ASSERT_EQ(1, tutex_wake(&word, 1, 0));
	EXPECT_EQ(0, call_finish(&call));
	park(&call, &word);
	ASSERT_EQ(1, tutex_wake_many(batch, 2, 1, 0));
	EXPECT_EQ(0, call_finish(&call));
	park(&call, &word);
	ASSERT_EQ(-ETIMEDOUT, tutex_swap(&word, &other, 0, &long_ago, 0));
	EXPECT_EQ(0, call_finish(&call));
	park(&call, &word);
	ASSERT_EQ(1, tutex_cmp_requeue(&word, 0, &other, 0, 1, 0));
	ASSERT_EQ(1, tutex_wake_op(&word, 1, &other, 1, add, 0));
	EXPECT_EQ(0, call_finish(&call));
	EXPECT_EQ(UINT32_MAX, other);
}

static long wait_for_either(void *word)
{
	struct tutex_wait_entry entries[] = { { .word = (uintptr_t)&other },
					      { .word = (uintptr_t)word } };

	return tutex_wait_any(entries, 2, NULL, 0);
}

TEST(wait_any_and_watch)
{
	struct pollfd watch = { .fd = tutex_watch_open(), .events = POLLIN };
	uint32_t word = 0;
	struct call call;

	ASSERT_EQ(0, tutex_watch_arm(watch.fd, &word, 0, 0));
	call_start(&call, wait_for_either, &word);
	ASSERT_TRUE(eventually(tutex_waiters(&word, 0) == 2));
	ASSERT_EQ(2, tutex_wake(&word, TUTEX_WAKE_ALL, 0));
	EXPECT_EQ(1, call_finish(&call));
	EXPECT_EQ(1, poll(&watch, 1, 0));
	EXPECT_EQ(1, tutex_watch_disarm(watch.fd));
}

static long acquire_shared(void *units)
{
	return tutex_semacquire(units, NULL, TUTEX_SHARED);
}

TEST(semaphore_between_processes)
{
	uint32_t *units = shared_memory(sizeof(*units));
	pid_t child = child_start(acquire_shared, units);

	ASSERT_TRUE(await_waiters(units, TUTEX_SHARED | TUTEX_SEMAPHORE, 1));
	ASSERT_EQ(1, tutex_semrelease(units, TUTEX_SHARED | TUTEX_HANDOFF));
	EXPECT_EQ(0, child_finish(child));
}

static long lock_within_an_hour(void *mutex)
{
	struct timespec deadline = deadline_in(CLOCK_MONOTONIC, 3600 * SECOND);

	return tutex_mutex_timedlock(mutex, &deadline, 0);
}

TEST(lock_waits_on_through_a_signal)
{
	tutex_mutex_t mutex = {};
	struct call call;

	catch_signal(SIGUSR1, 0);
	tutex_mutex_lock(&mutex);
	call_start(&call, lock_within_an_hour, &mutex);
	ASSERT_TRUE(eventually(module_stat(TUTEX_STAT_SEMA_WAITERS) == 1));
	pthread_kill(call.thread, SIGUSR1);
	ASSERT_TRUE(eventually(signals_caught() && module_stat(TUTEX_STAT_SEMA_WAITERS) == 1));
	tutex_mutex_unlock(&mutex);
	EXPECT_EQ(0, call_finish(&call));
}

TEST(info_and_stats)
{
	struct tutex_stats stats;
	struct tutex_info info;

	ASSERT_EQ(0, tutex_get_info(&info));
	EXPECT_EQ(TUTEX_ABI_VERSION, info.abi_version);
	tutex_wake(&other, 1, 0);
	ASSERT_EQ(0, tutex_get_stats(&stats));
	EXPECT_LT(0, stats.value[TUTEX_STAT_WAKES]);
}

TEST_HARNESS_MAIN
