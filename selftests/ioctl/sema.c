// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_ACQUIRE and TUTEX_IOC_RELEASE. */
#include "fixture.h"

static const unsigned int manners[] = { 0, TUTEX_HANDOFF };
static uint32_t units;
static struct waiter waiter[4];

TEST_F(tutex, counts_units)
{
	EXPECT_EQ(0, issue(release(&units, 0)));
	EXPECT_EQ(0, issue(release(&units, TUTEX_HANDOFF)));
	EXPECT_EQ(0, issue(release(&units, TUTEX_POSTED)));
	ASSERT_EQ(2, units);
	EXPECT_EQ(0, issue(acquire(&units, 0)));
	EXPECT_EQ(0, issue(expired(acquire(&units, TUTEX_LIFO))));
	EXPECT_EQ(-ETIMEDOUT, issue(expired(acquire(&units, 0))));
	EXPECT_EQ(0, units);
}

TEST_F(tutex, lifo_goes_to_the_front_and_others_to_the_back)
{
	for (size_t manner = 0; manner < ARRAY_SIZE(manners); manner++) {
		park(&waiter[2], acquire(&units, 0));
		park(&waiter[1], acquire(&units, TUTEX_LIFO));
		park(&waiter[3], acquire(&units, 0));
		park(&waiter[0], acquire(&units, TUTEX_LIFO));
		for (int i = 0; i < 4; i++) {
			ASSERT_EQ(4 - i, issue(waiters(&units, TUTEX_SEMAPHORE)));
			ASSERT_EQ(1, issue(release(&units, manners[manner])));
			EXPECT_EQ(0, finish(&waiter[i]));
			EXPECT_EQ(0, units);
		}
	}
}

TEST_F(tutex, handoff_cannot_be_stolen)
{
	share_one_cpu();
	park(&waiter[0], acquire(&units, 0));
	raise_own_priority();
	ASSERT_EQ(1, issue(release(&units, TUTEX_HANDOFF)));
	EXPECT_EQ(0, units);
	ASSERT_EQ(-ETIMEDOUT, issue(expired(acquire(&units, TUTEX_LIFO))));
	EXPECT_EQ(0, finish(&waiter[0]));
}

TEST_F(tutex, posted_release_only_wakes)
{
	park(&waiter[0], acquire(&units, 0));
	__atomic_store_n(&units, 3, __ATOMIC_RELAXED);
	ASSERT_EQ(1, issue(release(&units, TUTEX_POSTED)));
	EXPECT_EQ(0, finish(&waiter[0]));
	EXPECT_EQ(2, units);
}

TEST_F(tutex, waiter_beaten_to_the_unit_keeps_its_place)
{
	park_all(waiter, 2, acquire(&units, 0));
	/* A posted release with no unit looks just like one whose unit a newcomer took. */
	ASSERT_EQ(1, issue(release(&units, TUTEX_POSTED)));
	ASSERT_TRUE(await_waiters(&units, TUTEX_SEMAPHORE, 2));
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(1, issue(release(&units, 0)));
		EXPECT_EQ(0, finish(&waiter[i]));
	}
}

TEST_F(tutex, refuses_to_overflow)
{
	units = TUTEX_SEMA_MAX - 1;
	EXPECT_EQ(0, issue(release(&units, 0)));
	EXPECT_EQ(-EOVERFLOW, issue(release(&units, 0)));
	EXPECT_EQ(-EOVERFLOW, issue(release(&units, TUTEX_HANDOFF)));
	EXPECT_EQ(TUTEX_SEMA_MAX, units);
	units = UINT32_MAX;
	EXPECT_EQ(-EOVERFLOW, issue(release(&units, 0)));
	EXPECT_EQ(UINT32_MAX, units);
}

TEST_F(tutex, is_apart_from_the_futex_table)
{
	park(&waiter[0], acquire(&units, 0));
	EXPECT_EQ(0, issue(wake(&units, 1, 0)));
	ASSERT_EQ(0, issue(watch(&units, 0, 0)));
	ASSERT_EQ(1, issue(release(&units, 0)));
	EXPECT_EQ(0, finish(&waiter[0]));
	EXPECT_FALSE(is_readable(device));
}

TEST_F(tutex, words_in_one_root_have_their_own_queues)
{
	static uint32_t words[24][TUTEX_SEMA_ROOTS];
	static struct waiter each[24];

	/* Strides that are prime to 24 visit every word, in two different orders. */
	for (int i = 0; i < 24; i++)
		park(&each[i * 7 % 24], acquire(words[i * 7 % 24], 0));
	EXPECT_EQ(0, issue(release(&words[0][1], 0)));
	for (int i = 0; i < 24; i++) {
		ASSERT_EQ(1, issue(release(words[i * 5 % 24], 0)));
		EXPECT_EQ(0, finish(&each[i * 5 % 24]));
	}
}

TEST_F(tutex, killed_waiter_passes_on_what_it_was_given)
{
	uint32_t *shared = map_shared(-1);

	share_one_cpu();
	raise_own_priority();
	for (size_t manner = 0; manner < ARRAY_SIZE(manners); manner++) {
		for (int heirs = 0; heirs <= 1; heirs++) {
			pid_t victim = park_child(acquire(shared, TUTEX_SHARED));

			park_all(waiter, heirs, acquire(shared, TUTEX_SHARED));
			kill(victim, SIGKILL);
			ASSERT_LE(0, issue(release(shared, TUTEX_SHARED | manners[manner])));
			EXPECT_EQ(-SIGKILL, child_finish(victim));
			EXPECT_TRUE(all_woken(waiter, heirs));
			EXPECT_EQ(1 - heirs, *shared);
			*shared = 0;
		}
	}
}

TEST_F(tutex, killed_waiter_brings_the_page_in_to_return_its_unit)
{
	int fd = new_memfd(PAGE, 0);
	uint32_t *shared = map_shared(fd);
	pid_t victim;

	share_one_cpu();
	raise_own_priority();
	victim = park_child(acquire(shared, TUTEX_SHARED));
	ASSERT_EQ(0, fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, PAGE));
	kill(victim, SIGKILL);
	ASSERT_LE(0, issue(release(shared, TUTEX_SHARED | TUTEX_HANDOFF)));
	EXPECT_EQ(-SIGKILL, child_finish(victim));
	EXPECT_EQ(1, *shared);
}

TEST_F(tutex, waiter_that_lost_its_mapping_passes_the_wake_on)
{
	int fd = new_memfd(PAGE, 0);
	uint32_t *lost = map_shared(fd), *kept = map_shared(fd);

	park(&waiter[0], acquire(lost, TUTEX_SHARED));
	park(&waiter[1], acquire(kept, TUTEX_SHARED));
	ASSERT_EQ(0, mprotect(lost, PAGE, PROT_NONE));
	ASSERT_EQ(1, issue(release(kept, TUTEX_SHARED)));
	EXPECT_EQ(-EFAULT, finish(&waiter[0]));
	EXPECT_EQ(0, finish(&waiter[1]));
	EXPECT_EQ(0, *kept);
}

TEST_HARNESS_MAIN
