// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* When the locks that can sleep enter the kernel, and what ends their sleep. */
#include "each_kind.h"

/* ThreadSanitizer holds a handler back until the system call ends, which a restarted one won't. */
#ifdef __SANITIZE_THREAD__
#define RESTART 0
#else
#define RESTART SA_RESTART
#endif

TEST_F(each, each_unlock_lets_the_next_in)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiters[5];

	for (int i = 0; i < 5; i++)
		queue_for_turn(&waiters[i], lock, i + 1);
	EXPECT_EQ(0, lock->guarded);

	variant->kind->unlock(lock);
	finish_all(waiters, 5);
	EXPECT_EQ(5, lock->guarded);
	EXPECT_TRUE(is_idle(lock));
}

static long count_entries_of_a_turn(void *lock)
{
	take_one_turn(lock);
	return (long)tutex_kernel_entries();
}

TEST_F(each, only_contention_enters_the_kernel)
{
	struct lock *lock = lock_new(variant->kind, 0);
	struct call waiter;

	for (int i = 0; i < 100; i++) {
		take_one_turn(lock);
		ASSERT_EQ(0, variant->kind->timedlock(lock, NEVER, 0));
		ASSERT_FALSE(variant->kind->trylock(lock));
		variant->kind->unlock(lock);
	}
	EXPECT_EQ(0U, tutex_kernel_entries());

	variant->kind->lock(lock);
	call_start(&waiter, count_entries_of_a_turn, lock);
	ASSERT_TRUE(await_sleepers(lock, 1));
	ASSERT_TRUE(eventually(is_asleep(__atomic_load_n(&waiter.tid, __ATOMIC_ACQUIRE))));
	variant->kind->unlock(lock);
	/* A fiber parks without the kernel. */
	EXPECT_LE(ON_FIBERS ? 0 : 1, call_finish(&waiter));
}

TEST_F(each, a_timeout_leaves_the_other_waiters_in_line)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct timespec deadline;
	struct call waiter;

	queue_for_turn(&waiter, lock, 1);
	deadline = deadline_in(CLOCK_MONOTONIC, MILLISECOND);
	EXPECT_EQ(-ETIMEDOUT, variant->kind->timedlock(lock, &deadline, 0));

	variant->kind->unlock(lock);
	call_finish(&waiter);
	EXPECT_TRUE(is_idle(lock));
}

static long take_one_timed_turn(void *argument)
{
	struct lock *lock = argument;
	int err = lock->kind->timedlock(lock, NEVER, TUTEX_REALTIME);

	return err ?: unlock_only(lock);
}

TEST_F(each, a_signal_does_not_end_the_wait)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiters[2];

	call_start(&waiters[0], take_one_turn, lock);
	call_start(&waiters[1], take_one_timed_turn, lock);
	for (int i = 0; i < 4; i++) {
		ASSERT_TRUE(await_sleepers(lock, 2));
		interrupt(&waiters[i % 2], i < 2 ? 0 : RESTART);
	}
	ASSERT_TRUE(await_sleepers(lock, 2));
	EXPECT_EQ(0, lock->guarded);

	variant->kind->unlock(lock);
	EXPECT_EQ(0, finish_all(waiters, 2));
	EXPECT_TRUE(is_idle(lock));
}

TEST_F(each, an_unlock_during_a_signal_handler_is_not_missed)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiter;

	queue_for_turn(&waiter, lock, 1);
	freeze(&waiter);
	variant->kind->unlock(lock);
	thaw();
	call_finish(&waiter);
	EXPECT_EQ(1, lock->guarded);
	EXPECT_TRUE(is_idle(lock));
}

TEST_F(each, wakes_a_process_that_maps_it_elsewhere)
{
	struct lock *lock = lock_new_held(variant->kind, TUTEX_SHARED);
	/* An old size of 0 asks for a second mapping of the same memory. */
	struct lock *alias = mremap(lock, 0, sizeof(*lock), MREMAP_MAYMOVE);
	pid_t child;

	ASSERT_NE(MAP_FAILED, alias);
	child = child_start(take_one_turn, alias);
	ASSERT_TRUE(await_sleepers(lock, 1));

	variant->kind->unlock(lock);
	EXPECT_EQ(0, child_finish(child));
	EXPECT_EQ(1, lock->guarded);
}

TEST_HARNESS_MAIN
