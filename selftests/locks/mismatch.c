// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Processes that share a lock but not a backend: the one that differs from the lock is stopped
 * with the cause, and nobody hangs. Needs a guest.
 *
 * A child inherits its parent's choice, so the test's own process never makes one.
 */
#include "each_kind.h"

#define CAUSE "same TUTEX_BACKEND"

static const char *const backends[] = { "device", "linux" };

struct memory {
	struct lock lock;
	tutex_cond_t cond;
};

static struct memory *shared;

/* The next child chooses this. */
static void use_backend(int index)
{
	setenv("TUTEX_BACKEND", backends[index], 1);
}

static long set_up_held(void *kind)
{
	tutex_cond_init_shared(&shared->cond);
	return lock_only(lock_init(&shared->lock, kind, TUTEX_SHARED));
}

static void make_held_lock(const struct lock_kind *kind, int backend)
{
	shared = shared_memory(sizeof(*shared));
	use_backend(backend);
	must(child_finish(child_start(set_up_held, (void *)kind)) == 0);
}

static long await_one_sleeper(void *lock)
{
	return !await_sleepers(lock, 1);
}

TEST_F(each, a_stranger_cannot_wait)
{
	for (int backend = 0; backend < 2; backend++) {
		make_held_lock(variant->kind, backend);
		use_backend(!backend);
		EXPECT_TRUE(aborts_with(CAUSE, lock_only, &shared->lock));
	}
}

TEST_F(each, a_stranger_leaves_no_waiter_behind_when_it_unlocks)
{
	for (int backend = 0; backend < 2; backend++) {
		pid_t waiter;

		make_held_lock(variant->kind, backend);
		waiter = child_start(take_one_turn, &shared->lock);
		ASSERT_EQ(0, child_finish(child_start(await_one_sleeper, &shared->lock)));

		use_backend(!backend);
		EXPECT_TRUE(aborts_with(CAUSE, unlock_only, &shared->lock));
		EXPECT_EQ(0, child_finish(waiter));
	}
}

static long set_up_read_held(void *unused)
{
	unlock_only(&shared->lock);
	return read_lock(&shared->lock);
}

TEST(a_stranger_leaves_no_writer_behind_when_it_stops_reading)
{
	pid_t writer;

	make_held_lock(&writer_kind, 0);
	ASSERT_EQ(0, child_finish(child_start(set_up_read_held, NULL)));
	writer = child_start(take_one_turn, &shared->lock);
	ASSERT_EQ(0, child_finish(child_start(await_one_sleeper, &shared->lock)));

	use_backend(1);
	EXPECT_TRUE(aborts_with(CAUSE, read_unlock, &shared->lock));
	EXPECT_EQ(0, child_finish(writer));
}

static long wait_on_cond(void *unused)
{
	tutex_cond_wait(&shared->cond, &shared->lock.mutex);
	return 0;
}

static long await_cond_waiter(void *unused)
{
	return !await_queue(&shared->cond.half.sequence, TUTEX_SHARED, 1);
}

static long signal_cond(void *broadcast)
{
	(broadcast ? tutex_cond_broadcast : tutex_cond_signal)(&shared->cond);
	return 0;
}

TEST(a_stranger_cannot_wait_on_a_condition)
{
	make_held_lock(&mutex_kind, 0);
	use_backend(1);
	EXPECT_TRUE(aborts_with(CAUSE, wait_on_cond, NULL));
}

TEST(a_stranger_leaves_no_waiter_behind_when_it_signals)
{
	for (int i = 0; i < 4; i++) {
		int backend = i % 2;
		pid_t waiter;

		make_held_lock(&mutex_kind, backend);
		waiter = child_start(wait_on_cond, NULL);
		ASSERT_EQ(0, child_finish(child_start(await_cond_waiter, NULL)));

		use_backend(!backend);
		EXPECT_TRUE(aborts_with(CAUSE, signal_cond, i < 2 ? NULL : "broadcast"));
		EXPECT_EQ(0, child_finish(waiter));
	}
}

TEST_HARNESS_MAIN
