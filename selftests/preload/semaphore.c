// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* POSIX semaphores. */
#include <fcntl.h>
#include <semaphore.h>
#include <sys/time.h>

#include "common.h"

struct counted {
	sem_t sem;
	long count;
};

static long count_under_semaphore(void *argument)
{
	struct counted *counted = argument;

	for (int i = 0; i < ROUNDS; i++) {
		must(!sem_wait(&counted->sem));
		add_slowly(&counted->count);
		must(!sem_post(&counted->sem));
	}
	return 0;
}

static long wait_for(void *sem)
{
	return or_errno(sem_wait(sem));
}

static int value_of(sem_t *sem)
{
	int value;

	must(!sem_getvalue(sem, &value));
	return value;
}

TEST(excludes)
{
	struct counted counted = { .count = 0 };

	sem_init(&counted.sem, false, 1);
	in_four_threads(count_under_semaphore, &counted);
	EXPECT_EQ(4 * ROUNDS, counted.count);
	EXPECT_EQ(1, value_of(&counted.sem));
}

TEST(shared_between_processes)
{
	struct counted *counted = shared_memory(sizeof(*counted));

	sem_init(&counted->sem, true, 1);
	ASSERT_TRUE(in_two_processes(count_under_semaphore, counted));
	EXPECT_EQ(2 * ROUNDS, counted->count);
}

TEST(named)
{
	struct call call;
	char name[32];
	sem_t *sem;

	snprintf(name, sizeof(name), "/tutex-test-%d", getpid());
	sem = sem_open(name, O_CREAT | O_EXCL, 0600, 2);
	ASSERT_NE(SEM_FAILED, sem);
	sem_unlink(name);

	EXPECT_EQ(2, value_of(sem));
	EXPECT_EQ(0, sem_trywait(sem));
	EXPECT_EQ(0, sem_timedwait(sem, &long_ago));
	call_until_asleep(&call, wait_for, sem);
	sem_post(sem);
	EXPECT_EQ(0, call_finish(&call));
}

TEST(errors)
{
	sem_t sem;

	EXPECT_EQ(-EINVAL, or_errno(sem_init(&sem, false, SEM_VALUE_MAX + 1U)));
	sem_init(&sem, false, SEM_VALUE_MAX);
	EXPECT_EQ(-EOVERFLOW, or_errno(sem_post(&sem)));
	EXPECT_EQ(-EINVAL, or_errno(sem_timedwait(&sem, &malformed)));
	EXPECT_EQ(-EINVAL, or_errno(sem_clockwait(&sem, CLOCK_BOOTTIME, &long_ago)));

	sem_init(&sem, false, 0);
	EXPECT_EQ(-EAGAIN, or_errno(sem_trywait(&sem)));
	EXPECT_EQ(-ETIMEDOUT, or_errno(sem_timedwait(&sem, &long_ago)));
	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec soon = deadline_in(clock, 5 * MILLISECOND);

		EXPECT_EQ(-ETIMEDOUT, or_errno(sem_clockwait(&sem, clock, &soon)));
		EXPECT_TRUE(has_passed(clock, soon));
	}
}

TEST(a_signal_ends_the_wait_unless_it_restarts)
{
	struct call call;
	sem_t sem;

	sem_init(&sem, false, 0);
	catch_signal(SIGUSR1, SA_RESTART);
	catch_signal(SIGUSR2, 0);
	call_until_asleep(&call, wait_for, &sem);

	pthread_kill(call.thread, SIGUSR1);
	ASSERT_TRUE(eventually(signals_caught() == 1 && is_asleep(call.tid)));
	pthread_kill(call.thread, SIGUSR2);
	EXPECT_EQ(-EINTR, call_finish(&call));
}

TEST(a_cancelled_waiter_loses_no_unit)
{
	if (!rung())
		SKIP(return, "glibc keeps the unit, but leaves the next waiter asleep");

	for (int round = 0; round < 40; round++) {
		struct call first, second;
		sem_t sem;

		sem_init(&sem, false, 0);
		call_until_asleep(&first, wait_for, &sem);
		call_until_asleep(&second, wait_for, &sem);
		sem_post(&sem);
		pthread_cancel(first.thread);
		call_finish(&first);

		if (call_returned(&first))
			sem_post(&sem);
		ASSERT_EQ(0, call_finish(&second));
		ASSERT_EQ(0, value_of(&sem));
	}
}

static sem_t ticks;

static void post_tick(int signal)
{
	sem_post(&ticks); /* NOLINT(bugprone-signal-handler,cert-sig30-c): POSIX allows it */
}

TEST(post_from_a_handler_that_interrupts_a_wait)
{
	struct itimerval often = { .it_interval.tv_usec = 500, .it_value.tv_usec = 500 };
	int taken = 0;

	sem_init(&ticks, false, 0);
	signal(SIGALRM, post_tick);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));
	while (taken < 200)
		taken += !sem_timedwait(&ticks, &long_ago);
	EXPECT_EQ(0, sem_wait(&ticks));
}

TEST_HARNESS_MAIN
