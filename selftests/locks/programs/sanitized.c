// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Passes data through the slow paths of every lock, for ThreadSanitizer to watch while the library
 * itself is not instrumented. The case "racy" has a real race, and must be reported.
 */
#define AND_THE_SPINLOCK
#include "../each_kind.h"

/* Only the lock orders what the owner writes from now on with what the waiter does. */
static void start_waiter(struct call *waiter, long (*function)(void *), struct lock *lock)
{
	call_start(waiter, function, lock);
	if (lock->kind == &spin_kind)
		nap(20 * MILLISECOND);
	else
		must(await_sleepers(lock, 1));
}

TEST_F(each, owner_to_waiter)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiter;

	start_waiter(&waiter, take_one_turn, lock);
	lock->guarded++;
	unlock_only(lock);
	take_one_turn(lock);
	call_finish(&waiter);
	EXPECT_EQ(3, lock->guarded);
}

static long read_once(void *argument)
{
	struct lock *lock = argument;
	long seen;

	read_lock(lock);
	seen = lock->guarded;
	read_unlock(lock);
	return seen;
}

TEST(writer_to_reader_to_writer)
{
	struct lock *lock = lock_new_held(&writer_kind, 0);
	struct call reader;

	start_waiter(&reader, read_once, lock);
	lock->guarded++;
	unlock_only(lock);
	take_one_turn(lock);
	EXPECT_EQ(1, call_finish(&reader));
}

static tutex_cond_t cond;

static long await_a_turn(void *argument)
{
	struct lock *lock = argument;

	lock_only(lock);
	lock->guarded++;
	while (lock->guarded == 1)
		tutex_cond_wait(&cond, &lock->mutex);
	return unlock_only(lock);
}

TEST(through_a_condition)
{
	struct lock *lock = lock_new(&mutex_kind, 0);
	struct call waiter;

	call_start(&waiter, await_a_turn, lock);
	ASSERT_TRUE(await_queue(&cond.half.sequence, 0, 1));
	take_one_turn(lock);
	tutex_cond_signal(&cond);
	call_finish(&waiter);
}

TEST(racy)
{
	struct lock *lock = lock_new_held(&mutex_kind, 0);
	struct call waiter;

	/* The sanitizer can miss two accesses that come at the same instant. */
	start_waiter(&waiter, take_one_turn, lock);
	unlock_only(lock);
	ASSERT_TRUE(eventually(__atomic_load_n(&waiter.returned, __ATOMIC_RELAXED)));
	lock->guarded++;
	call_finish(&waiter);
}

TEST_HARNESS_MAIN
