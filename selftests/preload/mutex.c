// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Pthread mutexes and spinlocks, and C11's mutexes. */
#include <threads.h>

#include "common.h"

struct counted {
	pthread_mutex_t mutex;
	pthread_spinlock_t spin;
	long count;
};

static long count_under_mutex(void *argument)
{
	struct counted *counted = argument;

	for (int i = 0; i < ROUNDS; i++) {
		must(!pthread_mutex_lock(&counted->mutex));
		add_slowly(&counted->count);
		must(!pthread_mutex_unlock(&counted->mutex));
	}
	return 0;
}

static long count_under_spinlock(void *argument)
{
	struct counted *counted = argument;

	for (int i = 0; i < ROUNDS / 4; i++) {
		must(!pthread_spin_lock(&counted->spin));
		add_slowly(&counted->count);
		must(!pthread_spin_unlock(&counted->spin));
	}
	return 0;
}

static long lock(void *mutex)
{
	return pthread_mutex_lock(mutex);
}

static long trylock(void *mutex)
{
	return pthread_mutex_trylock(mutex);
}

static long unlock(void *mutex)
{
	return pthread_mutex_unlock(mutex);
}

TEST(every_type_excludes)
{
	for (int type = PTHREAD_MUTEX_NORMAL; type <= PTHREAD_MUTEX_ADAPTIVE_NP; type++) {
		struct counted counted = { .count = 0 };

		init_mutex(&counted.mutex, type, false, false, PTHREAD_PRIO_NONE);
		in_four_threads(count_under_mutex, &counted);
		EXPECT_EQ(4 * ROUNDS, counted.count);
		EXPECT_EQ(0, pthread_mutex_destroy(&counted.mutex));
	}
}

TEST(shared_between_processes)
{
	for (int type = PTHREAD_MUTEX_NORMAL; type <= PTHREAD_MUTEX_RECURSIVE; type++) {
		struct counted *counted = shared_memory(sizeof(*counted));

		init_mutex(&counted->mutex, type, true, false, PTHREAD_PRIO_NONE);
		count_under_mutex(counted);
		ASSERT_TRUE(in_two_processes(count_under_mutex, counted));
		EXPECT_EQ(3 * ROUNDS, counted->count);
	}
}

TEST(recursive)
{
	pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

	EXPECT_EQ(0, lock(&mutex));
	EXPECT_EQ(0, trylock(&mutex));
	EXPECT_EQ(0, pthread_mutex_timedlock(&mutex, &long_ago));
	EXPECT_EQ(EPERM, on_another_thread(unlock, &mutex));
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(EBUSY, on_another_thread(trylock, &mutex));
		EXPECT_EQ(0, unlock(&mutex));
	}
	EXPECT_EQ(EPERM, unlock(&mutex));
	EXPECT_EQ(0, on_another_thread(trylock, &mutex));
}

TEST(error_checking)
{
	pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

	EXPECT_EQ(EPERM, unlock(&mutex));
	EXPECT_EQ(0, trylock(&mutex));
	EXPECT_EQ(EDEADLK, lock(&mutex));
	EXPECT_EQ(EDEADLK, pthread_mutex_timedlock(&mutex, &long_ago));
	EXPECT_EQ(EBUSY, trylock(&mutex));
	EXPECT_EQ(EPERM, on_another_thread(unlock, &mutex));
	EXPECT_EQ(EPERM, child_finish(child_start(unlock, &mutex)));
	EXPECT_EQ(0, unlock(&mutex));
}

TEST(normal_is_forgiving)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	EXPECT_EQ(0, lock(&mutex));
	EXPECT_EQ(0, on_another_thread(unlock, &mutex));
	EXPECT_EQ(0, unlock(&mutex));
	EXPECT_EQ(0, trylock(&mutex));
}

TEST(destroy)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	lock(&mutex);
	EXPECT_EQ(EBUSY, pthread_mutex_destroy(&mutex));
	unlock(&mutex);
	EXPECT_EQ(0, pthread_mutex_destroy(&mutex));
	EXPECT_EQ(EINVAL, lock(&mutex));
	EXPECT_EQ(0, pthread_mutex_init(&mutex, NULL));
	EXPECT_EQ(0, lock(&mutex));
}

TEST(deadlines)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	EXPECT_EQ(EINVAL, pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &long_ago));
	EXPECT_EQ(0, pthread_mutex_timedlock(&mutex, &malformed));
	EXPECT_EQ(EINVAL, pthread_mutex_timedlock(&mutex, &malformed));
	EXPECT_EQ(ETIMEDOUT, pthread_mutex_timedlock(&mutex, &long_ago));
	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec soon = deadline_in(clock, 5 * MILLISECOND);

		EXPECT_EQ(ETIMEDOUT, pthread_mutex_clocklock(&mutex, clock, &soon));
		EXPECT_TRUE(has_passed(clock, soon));
	}
}

TEST(robust)
{
	pthread_mutex_t mutex;

	init_mutex(&mutex, PTHREAD_MUTEX_NORMAL, false, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
	EXPECT_EQ(0, on_another_thread(lock, &mutex));
	EXPECT_EQ(EOWNERDEAD, lock(&mutex));
	EXPECT_EQ(0, pthread_mutex_consistent(&mutex));
	EXPECT_EQ(0, unlock(&mutex));
}

TEST(priority_inheritance)
{
	struct counted counted = { .count = 0 };

	init_mutex(&counted.mutex, PTHREAD_MUTEX_NORMAL, false, false, PTHREAD_PRIO_INHERIT);
	in_four_threads(count_under_mutex, &counted);
	EXPECT_EQ(4 * ROUNDS, counted.count);

	/* The kernel can lend priority only to an owner whose id it finds in the word. */
	lock(&counted.mutex);
	EXPECT_EQ(gettid(), counted.mutex.__data.__lock);
}

TEST(spinlock)
{
	struct counted counted = { .count = 0 };

	pthread_spin_init(&counted.spin, PTHREAD_PROCESS_PRIVATE);
	in_four_threads(count_under_spinlock, &counted);
	EXPECT_EQ(ROUNDS, counted.count);
	EXPECT_EQ(0, pthread_spin_trylock(&counted.spin));
	EXPECT_EQ(EBUSY, pthread_spin_trylock(&counted.spin));
}

static long c11_trylock(void *mutex)
{
	return mtx_trylock(mutex);
}

TEST(c11)
{
	mtx_t plain, recursive;
	cnd_t cond;

	ASSERT_EQ(thrd_success, mtx_init(&plain, mtx_timed));
	ASSERT_EQ(thrd_success, mtx_init(&recursive, mtx_timed | mtx_recursive));
	ASSERT_EQ(thrd_success, cnd_init(&cond));

	EXPECT_EQ(thrd_success, mtx_lock(&plain));
	EXPECT_EQ(thrd_timedout, mtx_timedlock(&plain, &long_ago));
	/* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con*) */
	EXPECT_EQ(thrd_timedout, cnd_timedwait(&cond, &plain, &long_ago));
	EXPECT_EQ(thrd_busy, on_another_thread(c11_trylock, &plain));

	EXPECT_EQ(thrd_error, mtx_unlock(&recursive));
	EXPECT_EQ(thrd_success, mtx_lock(&recursive));
	EXPECT_EQ(thrd_success, mtx_trylock(&recursive));
}

TEST_HARNESS_MAIN
