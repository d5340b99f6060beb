// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A child of fork() inherits its parent's locks, but not the threads that wait for them. */
#include "barging.h"
#include "each_kind.h"

/* Waiters sleep on the held @lock and are all woken, twice over. 0 if all went well. */
static long unlock_and_reuse(void *argument)
{
	struct lock *lock = argument;
	struct call waiters[2];

	for (int round = 0; round < 2; round++) {
		lock->kind->unlock(lock);
		must(lock->kind->trylock(lock));
		queue_for_turn(&waiters[0], lock, 1);
		queue_for_turn(&waiters[1], lock, 2);
		lock->kind->unlock(lock);
		finish_all(waiters, 2);
		lock->kind->lock(lock);
	}
	return 0;
}

/* The parent's own waiters must come to no harm either. */
static bool child_can(long (*function)(void *), struct lock *lock, struct call *waiters, int count)
{
	int status = child_finish(child_start(function, lock));

	lock->kind->unlock(lock);
	finish_all(waiters, count);
	return status == 0 && is_idle(lock);
}

static long start_afresh(void *argument)
{
	struct lock *lock = argument;

	lock_only(lock_init(lock, lock->kind, 0));
	return unlock_and_reuse(lock);
}

TEST_F(each, child_uses_a_fresh_lock_at_the_same_address)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiter;

	queue_for_turn(&waiter, lock, 1);
	EXPECT_TRUE(child_can(start_afresh, lock, &waiter, 1));
}

/* As handlers registered with pthread_atfork() do. */
TEST_F(each, child_reuses_a_lock_that_had_waiters)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiters[2];

	queue_for_turn(&waiters[0], lock, 1);
	queue_for_turn(&waiters[1], lock, 2);
	EXPECT_TRUE(child_can(unlock_and_reuse, lock, waiters, 2));
}

TEST(child_unlocks_a_mutex_whose_waiter_starved)
{
	struct lock *lock = lock_new_held(&mutex_kind, 0);
	struct call waiter;

	queue_for_turn(&waiter, lock, 1);
	starve(lock, &waiter);
	EXPECT_TRUE(child_can(unlock_and_reuse, lock, &waiter, 1));
}

TEST(child_unlocks_a_mutex_whose_waiter_was_being_woken)
{
	struct lock *lock = lock_new_held(&mutex_kind, 0);
	struct call waiter;

	queue_for_turn(&waiter, lock, 1);
	freeze(&waiter);
	unlock_only(lock);
	lock_only(lock);
	EXPECT_EQ(0, child_finish(child_start(unlock_and_reuse, lock)));
	thaw();
	unlock_only(lock);
	call_finish(&waiter);
}

static tutex_cond_t cond;

static long wait_once(void *argument)
{
	struct lock *lock = argument;

	lock_only(lock);
	tutex_cond_wait(&cond, &lock->mutex);
	return unlock_only(lock);
}

static void start_waiting(struct call *call, struct lock *lock)
{
	call_start(call, wait_once, lock);
	must(await_queue(&cond.half.sequence, 0, 1));
}

static long use_cond(void *lock)
{
	struct call waiter;

	start_waiting(&waiter, lock);
	tutex_cond_signal(&cond);
	call_finish(&waiter);
	tutex_cond_destroy(&cond);
	return 0;
}

TEST(child_uses_and_destroys_a_condition_that_had_a_waiter)
{
	struct lock *lock = lock_new(&mutex_kind, 0);
	struct call waiter;

	start_waiting(&waiter, lock);
	EXPECT_EQ(0, child_finish(child_start(use_cond, lock)));
	tutex_cond_signal(&cond);
	call_finish(&waiter);
}

TEST_HARNESS_MAIN
