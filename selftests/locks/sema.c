// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The semaphore as a count and a queue. As a lock it is tested with the other kinds. */
#include "helpers.h"

static tutex_sema_t sema;

static long acquire(void *flags)
{
	return tutex_sema_timedacquire(&sema, NULL, (uintptr_t)flags);
}

static void queue(struct call *call, uintptr_t flags, int place)
{
	call_start(call, acquire, (void *)flags);
	must(await_queue(&sema.half.units, TUTEX_SEMAPHORE, place));
}

TEST(it_counts_units)
{
	EXPECT_FALSE(tutex_sema_tryacquire(&sema));
	ASSERT_EQ(0, tutex_sema_init(&sema, 2));
	EXPECT_EQ(0, tutex_sema_release(&sema));
	EXPECT_EQ(0, tutex_sema_handoff(&sema));
	for (uint32_t units = 4; units; units--) {
		EXPECT_EQ(units, tutex_sema_units(&sema));
		EXPECT_TRUE(tutex_sema_tryacquire(&sema));
	}
	EXPECT_FALSE(tutex_sema_tryacquire(&sema));
}

TEST(it_does_not_overflow)
{
	EXPECT_EQ(-EINVAL, tutex_sema_init(&sema, TUTEX_SEMA_MAX + 1));
	EXPECT_EQ(-EINVAL, tutex_sema_init_shared(&sema, TUTEX_SEMA_MAX + 1));
	ASSERT_EQ(0, tutex_sema_init(&sema, TUTEX_SEMA_MAX - 1));
	EXPECT_EQ(0, tutex_sema_release(&sema));
	EXPECT_EQ(-EOVERFLOW, tutex_sema_release(&sema));
	EXPECT_EQ(-EOVERFLOW, tutex_sema_handoff(&sema));
	EXPECT_EQ(TUTEX_SEMA_MAX, tutex_sema_units(&sema));
}

TEST(waiters_are_served_in_order_but_lifo_goes_first)
{
	struct call waiters[3];

	queue(&waiters[1], 0, 1);
	queue(&waiters[2], 0, 2);
	queue(&waiters[0], TUTEX_LIFO, 3);
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, tutex_sema_release(&sema));
		ASSERT_EQ(0, call_finish(&waiters[i]));
	}
	EXPECT_EQ(0U, sema.both);
}

TEST(a_unit_that_is_handed_off_cannot_be_stolen)
{
	for (int i = 0; i < 20; i++) {
		struct call waiter;

		queue(&waiter, 0, 1);
		ASSERT_EQ(0, tutex_sema_handoff(&sema));
		ASSERT_FALSE(tutex_sema_tryacquire(&sema));
		ASSERT_EQ(0, call_finish(&waiter));
	}
}

TEST(a_waiter_whose_unit_was_stolen_stays_first)
{
	struct call first, second;

	queue(&first, 0, 1);
	queue(&second, 0, 2);

	/* A wake with no unit behind it is what the victim of a theft sees. */
	ASSERT_EQ(1, tutex_semrelease(&sema.half.units, TUTEX_POSTED));
	ASSERT_TRUE(await_queue(&sema.half.units, TUTEX_SEMAPHORE, 2));

	ASSERT_EQ(0, tutex_sema_release(&sema));
	ASSERT_TRUE(eventually(call_returned(&first) || call_returned(&second)));
	EXPECT_TRUE(call_returned(&first));
	ASSERT_EQ(0, tutex_sema_release(&sema));
	EXPECT_EQ(0, call_finish(&first) + call_finish(&second));
}

#define UNITS 1000

static bool all_released;

static long acquire_impatiently(void *seeds)
{
	uint64_t random = next_seed(seeds);
	long taken = 0;

	while (!is_set(&all_released)) {
		struct timespec deadline = deadline_in(CLOCK_MONOTONIC,
						       random_below(&random, 100 * MICROSECOND));

		taken += !tutex_sema_timedacquire(&sema, &deadline, random & 1 ? TUTEX_LIFO : 0);
	}
	return taken;
}

TEST(timeouts_neither_lose_nor_make_units)
{
	uint64_t seeds = 0, random = 0;
	struct call takers[3];
	long taken;

	start_all(takers, 3, acquire_impatiently, &seeds);
	for (int i = 0; i < UNITS; i++) {
		nap(random_below(&random, 50 * MICROSECOND));
		ASSERT_EQ(0, i % 2 ? tutex_sema_handoff(&sema) : tutex_sema_release(&sema));
	}
	set_flag(&all_released, true);
	taken = finish_all(takers, 3);
	EXPECT_EQ(UNITS, taken + tutex_sema_units(&sema));
	EXPECT_EQ(0U, sema.half.waiters);
}

TEST_HARNESS_MAIN
