// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The reader-writer lock's two sides. Writers alone are tested with the other kinds. */
#include "kinds.h"

static struct lock *lock;
static tutex_rwlock_t *rwlock;

FIXTURE_VARIANT(sides)
{
	unsigned int sharing;
};

/* clang-format off */
FIXTURE(sides) {};
FIXTURE_VARIANT_ADD(sides, private) { 0 };
FIXTURE_VARIANT_ADD(sides, shared) { TUTEX_SHARED };
/* clang-format on */

FIXTURE_SETUP(sides)
{
	lock = lock_new(&writer_kind, variant->sharing);
	rwlock = &lock->rwlock;
}

FIXTURE_TEARDOWN(sides)
{
	EXPECT_TRUE(is_idle(lock));
}

/* Returns how many turns the writers took by then. */
static long read_once(void *unused)
{
	long turns;

	tutex_rwlock_rdlock(rwlock);
	turns = lock->guarded;
	tutex_rwlock_rdunlock(rwlock);
	return turns;
}

TEST_F(sides, readers_share_it_without_the_kernel)
{
	tutex_rwlock_rdlock(rwlock);
	ASSERT_TRUE(tutex_rwlock_tryrdlock(rwlock));
	ASSERT_EQ(0, tutex_rwlock_timedrdlock(rwlock, LONG_AGO, 0));
	for (int i = 0; i < 3; i++) {
		ASSERT_FALSE(tutex_rwlock_trywrlock(rwlock));
		tutex_rwlock_rdunlock(rwlock);
	}
	EXPECT_EQ(0U, tutex_kernel_entries());
}

TEST_F(sides, a_reader_times_out_behind_a_writer)
{
	tutex_rwlock_wrlock(rwlock);
	EXPECT_FALSE(tutex_rwlock_tryrdlock(rwlock));
	EXPECT_EQ(-EINVAL, tutex_rwlock_timedrdlock(rwlock, MALFORMED, 0));
	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec deadline = deadline_in(clock, 3 * MILLISECOND);

		EXPECT_EQ(-ETIMEDOUT,
			  tutex_rwlock_timedrdlock(rwlock, &deadline, clock_flag(clock)));
		EXPECT_TRUE(has_passed(clock, deadline));
	}
	tutex_rwlock_wrunlock(rwlock);
}

TEST_F(sides, a_greedy_reader_gets_no_turn_before_a_waiting_writer)
{
	struct call writer, reader;

	tutex_rwlock_rdlock(rwlock);
	queue_for_turn(&writer, lock, 1);
	call_start(&reader, read_once, NULL);
	ASSERT_TRUE(await_sleepers(lock, 2));

	freeze(&writer);
	tutex_rwlock_rdunlock(rwlock);
	EXPECT_FALSE(tutex_rwlock_tryrdlock(rwlock));
	thaw();

	EXPECT_EQ(1, call_finish(&reader));
	call_finish(&writer);
}

TEST_F(sides, a_greedy_writer_gets_no_turn_before_a_waiting_reader)
{
	struct call writer, reader;

	tutex_rwlock_wrlock(rwlock);
	call_start(&reader, read_once, NULL);
	ASSERT_TRUE(await_sleepers(lock, 1));
	queue_for_turn(&writer, lock, 2);

	freeze(&reader);
	tutex_rwlock_wrunlock(rwlock);
	EXPECT_FALSE(tutex_rwlock_trywrlock(rwlock));
	thaw();

	EXPECT_EQ(0, call_finish(&reader));
	call_finish(&writer);
}

static long read_until(void *deadline)
{
	int err = tutex_rwlock_timedrdlock(rwlock, deadline, 0);

	if (!err)
		tutex_rwlock_rdunlock(rwlock);
	return err;
}

TEST_F(sides, preferred_readers_do_not_queue_behind_a_writer)
{
	struct call writer, readers[3];

	ASSERT_EQ(0, tutex_rwlock_init(rwlock, variant->sharing | TUTEX_RWLOCK_PREFER_READERS));
	tutex_rwlock_wrlock(rwlock);
	queue_for_turn(&writer, lock, 1);
	start_all(readers, 3, read_once, NULL);
	ASSERT_TRUE(await_sleepers(lock, 4));

	/* One that gives up must leave the others' mark standing. */
	EXPECT_EQ(-ETIMEDOUT, read_until((void *)LONG_AGO));
	ASSERT_TRUE(await_sleepers(lock, 4));

	freeze(&writer);
	tutex_rwlock_wrunlock(rwlock);
	EXPECT_EQ(0, finish_all(readers, 3));
	thaw();
	call_finish(&writer);
}

TEST_F(sides, a_signal_does_not_end_a_readers_wait)
{
	struct call reader;

	tutex_rwlock_wrlock(rwlock);
	call_start(&reader, read_once, NULL);
	ASSERT_TRUE(await_sleepers(lock, 1));
	interrupt(&reader, 0);
	ASSERT_TRUE(await_sleepers(lock, 1));

	lock->guarded = 1;
	tutex_rwlock_wrunlock(rwlock);
	EXPECT_EQ(1, call_finish(&reader));
}

static long write_until(void *deadline)
{
	return tutex_rwlock_timedwrlock(rwlock, deadline, 0);
}

TEST_F(sides, a_writer_that_gives_up_lets_readers_in)
{
	bool reader_waited = false;

	/* The reader must arrive before the deadline. On a slow machine that takes a longer one. */
	tutex_rwlock_rdlock(rwlock);
	for (int64_t delay = 10 * MILLISECOND; !reader_waited; delay *= 2) {
		struct timespec deadline = deadline_in(CLOCK_MONOTONIC, delay);
		struct call writer, reader;

		call_start(&writer, write_until, &deadline);
		ASSERT_TRUE(eventually(count_sleepers(lock) == 1 || call_returned(&writer)));
		call_start(&reader, read_once, NULL);
		ASSERT_TRUE(eventually((reader_waited = count_sleepers(lock) == 2) ||
				       call_returned(&writer)));
		ASSERT_EQ(-ETIMEDOUT, call_finish(&writer));
		call_finish(&reader);
	}
	tutex_rwlock_rdunlock(rwlock);
}

TEST_F(sides, preferred_readers_pass_a_waiting_writer)
{
	struct call writer;

	EXPECT_EQ(-EINVAL, tutex_rwlock_init(rwlock, TUTEX_LIFO));
	ASSERT_EQ(0, tutex_rwlock_init(rwlock, variant->sharing | TUTEX_RWLOCK_PREFER_READERS));
	tutex_rwlock_rdlock(rwlock);
	queue_for_turn(&writer, lock, 1);
	EXPECT_EQ(0, read_once(NULL));
	tutex_rwlock_rdunlock(rwlock);
	call_finish(&writer);
}

TEST_F(sides, one_reader_too_many_is_refused)
{
	rwlock->state += TUTEX_RWLOCK_FULL - TUTEX_RWLOCK_ONE_READER;
	ASSERT_TRUE(tutex_rwlock_tryrdlock(rwlock));
	EXPECT_FALSE(tutex_rwlock_tryrdlock(rwlock));
	EXPECT_EQ(-EAGAIN, tutex_rwlock_timedrdlock(rwlock, NULL, 0));
	EXPECT_TRUE(aborts_with("too many readers", read_once, NULL));
	rwlock->state -= TUTEX_RWLOCK_FULL;
}

/* A writer leaves the guarded number odd while it works. */
static long read_and_write(void *seeds)
{
	uint64_t random = next_seed(seeds);

	for (int writes = 0; writes < 300;) {
		struct timespec soon = deadline_in(CLOCK_MONOTONIC,
						   random_below(&random, 200 * MICROSECOND));
		const struct timespec *deadline = random_below(&random, 2) ? &soon : NULL;
		bool writing = !random_below(&random, 4);

		if ((writing ? tutex_rwlock_timedwrlock : tutex_rwlock_timedrdlock)(rwlock,
										    deadline, 0))
			continue;
		must(lock->guarded % 2 == 0);
		if (writing)
			lock->guarded++;
		if (!random_below(&random, 30))
			nap(20 * MICROSECOND);
		must(lock->guarded % 2 == writing);
		if (writing) {
			lock->guarded++;
			writes++;
			tutex_rwlock_wrunlock(rwlock);
		} else {
			tutex_rwlock_rdunlock(rwlock);
		}
	}
	return 0;
}

/* If the lock is shared, one of the four is another process. */
TEST_F(sides, nobody_sees_a_write_half_done)
{
	uint64_t seeds = 0, childs_seeds = 100;
	pid_t child = variant->sharing ? child_start(read_and_write, &childs_seeds) : 0;
	int threads = child ? 3 : 4;
	struct call workers[4];

	start_all(workers, threads, read_and_write, &seeds);
	finish_all(workers, threads);
	EXPECT_EQ(0, child ? child_finish(child) : 0);
	EXPECT_EQ(4 * 300 * 2, lock->guarded);
}

TEST_HARNESS_MAIN
