// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The mutex's two modes: barging, and handoff to a waiter that starves. */
#include "barging.h"

/* How often the owner retook the mutex before @first got it, or more than MOST_TURNS. */
static int turns_until_handoff(struct lock *lock, struct call *first)
{
	int turns = 0;

	while (turns <= MOST_TURNS && barge(lock, first))
		turns++;
	return turns;
}

TEST(it_is_eight_bytes)
{
	EXPECT_EQ(8U, sizeof(tutex_mutex_t));
}

TEST(a_greedy_owner_gets_only_so_many_turns)
{
	for (unsigned int sharing = 0; sharing <= TUTEX_SHARED; sharing += TUTEX_SHARED) {
		struct lock *lock = lock_new_held(&mutex_kind, sharing);
		struct call waiter;
		int turns;

		call_start(&waiter, lock_only, lock);
		ASSERT_TRUE(await_sleepers(lock, 1));
		turns = turns_until_handoff(lock, &waiter);
		EXPECT_LE(1, turns);
		ASSERT_GE(MOST_TURNS, turns);

		call_finish(&waiter);
		tutex_mutex_unlock(&lock->mutex);
		EXPECT_TRUE(is_idle(lock));
	}
}

TEST(a_handoff_passes_newcomers_by_and_ends_the_mode)
{
	struct lock *lock = lock_new_held(&mutex_kind, 0);
	struct call starving, newcomer;

	call_start(&starving, lock_only, lock);
	ASSERT_TRUE(await_sleepers(lock, 1));
	starve(lock, &starving);
	queue_for_turn(&newcomer, lock, 2);

	tutex_mutex_unlock(&lock->mutex);
	ASSERT_FALSE(tutex_mutex_trylock(&lock->mutex));
	call_finish(&starving);
	EXPECT_EQ(0, lock->guarded);

	/* Nobody starves now, so the mode has ended and barging is allowed again. */
	EXPECT_FALSE(mutex_has(lock, TUTEX_MUTEX_STARVING | TUTEX_MUTEX_HANDED));
	ASSERT_TRUE(barge(lock, &newcomer));

	tutex_mutex_unlock(&lock->mutex);
	call_finish(&newcomer);
	EXPECT_TRUE(is_idle(lock));
}

TEST_HARNESS_MAIN
