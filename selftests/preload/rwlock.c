// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reader-writer locks. */
#include "common.h"

struct counted {
	pthread_rwlock_t rwlock;
	long count, copy;
};

static long read_and_write(void *argument)
{
	struct counted *counted = argument;

	for (int i = 0; i < ROUNDS; i++) {
		must(!pthread_rwlock_wrlock(&counted->rwlock));
		add_slowly(&counted->count);
		add_slowly(&counted->copy);
		must(!pthread_rwlock_unlock(&counted->rwlock));

		must(!pthread_rwlock_rdlock(&counted->rwlock));
		must(counted->count == counted->copy);
		must(!pthread_rwlock_unlock(&counted->rwlock));
	}
	return 0;
}

static long write_once(void *rwlock)
{
	return pthread_rwlock_wrlock(rwlock) ?: pthread_rwlock_unlock(rwlock);
}

static long read_once_if_free(void *rwlock)
{
	return pthread_rwlock_tryrdlock(rwlock) ?: pthread_rwlock_unlock(rwlock);
}

static long read_for_a_moment(void *rwlock)
{
	struct timespec soon = deadline_in(CLOCK_MONOTONIC, 5 * MILLISECOND);
	int err = pthread_rwlock_clockrdlock(rwlock, CLOCK_MONOTONIC, &soon);

	must(has_passed(CLOCK_MONOTONIC, soon));
	return err;
}

TEST(every_kind_excludes)
{
	for (int kind = 0; kind <= PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP; kind++) {
		struct counted counted = { .count = 0 };

		init_rwlock(&counted.rwlock, false, kind);
		in_four_threads(read_and_write, &counted);
		EXPECT_EQ(4 * ROUNDS, counted.count);
	}
}

TEST(shared_between_processes)
{
	struct counted *counted = shared_memory(sizeof(*counted));

	init_rwlock(&counted->rwlock, true, PTHREAD_RWLOCK_DEFAULT_NP);
	ASSERT_TRUE(in_two_processes(read_and_write, counted));
	EXPECT_EQ(2 * ROUNDS, counted->count);
}

TEST(by_default_a_reader_passes_a_waiting_writer)
{
	pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
	struct call writer;

	pthread_rwlock_rdlock(&rwlock);
	call_until_asleep(&writer, write_once, &rwlock);
	ASSERT_EQ(0, read_once_if_free(&rwlock));
	pthread_rwlock_unlock(&rwlock);
	EXPECT_EQ(0, call_finish(&writer));
}

TEST(on_request_it_does_not)
{
	pthread_rwlock_t rwlock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
	struct call writer;

	pthread_rwlock_rdlock(&rwlock);
	call_start(&writer, write_once, &rwlock);
	EXPECT_TRUE(eventually(read_once_if_free(&rwlock) == EBUSY));
	pthread_rwlock_unlock(&rwlock);
	EXPECT_EQ(0, call_finish(&writer));
}

TEST(errors)
{
	pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
	struct timespec soon = deadline_in(CLOCK_REALTIME, 5 * MILLISECOND);

	EXPECT_EQ(EINVAL, pthread_rwlock_timedrdlock(&rwlock, &malformed));
	EXPECT_EQ(EINVAL, pthread_rwlock_clockwrlock(&rwlock, CLOCK_BOOTTIME, &soon));

	EXPECT_EQ(0, pthread_rwlock_timedrdlock(&rwlock, &long_ago));
	EXPECT_EQ(EBUSY, pthread_rwlock_trywrlock(&rwlock));
	EXPECT_EQ(ETIMEDOUT, pthread_rwlock_timedwrlock(&rwlock, &soon));
	EXPECT_TRUE(has_passed(CLOCK_REALTIME, soon));
	pthread_rwlock_unlock(&rwlock);

	EXPECT_EQ(0, pthread_rwlock_trywrlock(&rwlock));
	EXPECT_EQ(EDEADLK, pthread_rwlock_wrlock(&rwlock));
	EXPECT_EQ(EDEADLK, pthread_rwlock_rdlock(&rwlock));
	EXPECT_EQ(EBUSY, pthread_rwlock_tryrdlock(&rwlock));
	EXPECT_EQ(ETIMEDOUT, on_another_thread(read_for_a_moment, &rwlock));
}

TEST_HARNESS_MAIN
