// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What every kind of lock promises, between threads and between processes. */
#define AND_THE_SPINLOCK
#include "each_kind.h"

#define WORKERS 4
#define TURNS 2000

TEST_F(each, trylock_takes_only_a_free_lock)
{
	const struct lock_kind *kind = variant->kind;
	struct lock *lock = lock_new(kind, 0);

	ASSERT_TRUE(kind->trylock(lock));
	EXPECT_FALSE(kind->trylock(lock));
	kind->unlock(lock);
	EXPECT_TRUE(is_idle(lock));
}

TEST_F(each, deadlines)
{
	const struct lock_kind *kind = variant->kind;
	struct lock *lock = lock_new(kind, 0);

	errno = EDOM;
	ASSERT_EQ(0, kind->timedlock(lock, LONG_AGO, 0));
	EXPECT_EQ(-ETIMEDOUT, kind->timedlock(lock, LONG_AGO, 0));
	EXPECT_EQ(-EINVAL, kind->timedlock(lock, MALFORMED, 0));
	EXPECT_EQ(-EINVAL, kind->timedlock(lock, &(struct timespec){ .tv_sec = -1 }, 0));
	EXPECT_EQ(-EINVAL, kind->timedlock(lock, NEVER, TUTEX_SIZE_64));

	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec deadline = deadline_in(clock, 3 * MILLISECOND);

		EXPECT_EQ(-ETIMEDOUT, kind->timedlock(lock, &deadline, clock_flag(clock)));
		EXPECT_TRUE(has_passed(clock, deadline));
	}
	kind->unlock(lock);
	EXPECT_EQ(EDOM, errno);
	EXPECT_TRUE(is_idle(lock));
}

struct contest {
	struct lock lock;
	uint64_t seeds;
};

/* Takes the lock in any of the ways that there are. False if that way gave up. */
static bool take_somehow(struct lock *lock, uint64_t *random)
{
	clockid_t clock = random_below(random, 2) ? CLOCK_MONOTONIC : CLOCK_REALTIME;
	struct timespec deadline;
	int err;

	switch (random_below(random, 4)) {
	case 0:
		return lock->kind->trylock(lock);
	case 1:
		deadline = deadline_in(clock, random_below(random, 200 * MICROSECOND));
		err = lock->kind->timedlock(lock, &deadline, clock_flag(clock));
		must(!err || err == -ETIMEDOUT);
		return !err;
	default:
		lock->kind->lock(lock);
		return true;
	}
}

static long contend(void *argument)
{
	struct contest *contest = argument;
	struct lock *lock = &contest->lock;
	uint64_t random = next_seed(&contest->seeds);
	long turns = 0;

	while (turns < TURNS) {
		long before;

		if (!take_somehow(lock, &random))
			continue;

		/* Now and then the owner stops halfway, so that others must wait even on one CPU. */
		before = lock->guarded;
		if (!random_below(&random, lock->kind == &spin_kind ? 500 : 50))
			nap(20 * MICROSECOND);
		lock->guarded = before + 1;
		lock->kind->unlock(lock);
		turns++;
	}
	return 0;
}

static bool threads_count_right(const struct lock_kind *kind)
{
	struct contest contest = {};
	struct call workers[WORKERS];

	lock_init(&contest.lock, kind, 0);
	start_all(workers, WORKERS, contend, &contest);
	finish_all(workers, WORKERS);
	return contest.lock.guarded == WORKERS * TURNS && is_idle(&contest.lock);
}

static bool idle_wake_enters_the_kernel(void)
{
	uint64_t entries = tutex_kernel_entries();
	uint32_t word = 0;

	tutex_wake(&word, 1, 0);
	return tutex_kernel_entries() != entries;
}

TEST_F(each, threads_lose_no_update)
{
	EXPECT_TRUE(threads_count_right(variant->kind));
	if (!on_device())
		return;

	/* Once more, now that the library has begun to skip the wakes that would find nobody. */
	for (int wakes = 0; idle_wake_enters_the_kernel(); wakes++)
		ASSERT_GT(1000000, wakes);
	EXPECT_TRUE(threads_count_right(variant->kind));
}

TEST_F(each, processes_lose_no_update)
{
	struct contest *contest = shared_memory(sizeof(*contest));
	pid_t workers[WORKERS];

	lock_init(&contest->lock, variant->kind, TUTEX_SHARED);
	for (int i = 0; i < WORKERS; i++)
		workers[i] = child_start(contend, contest);
	for (int i = 0; i < WORKERS; i++)
		EXPECT_EQ(0, child_finish(workers[i]));
	EXPECT_EQ(WORKERS * TURNS, contest->lock.guarded);
	EXPECT_TRUE(is_idle(&contest->lock));
}

TEST_HARNESS_MAIN
