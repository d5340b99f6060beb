// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A signal handler releases semaphores while its own thread holds a lock that a release needs. */
#include <signal.h>
#include <tutex.h>
#include <tutex/fiber.h>

#include "../../userlib/backend/sema_table.h"
#include "../support/support.h"
#include "kselftest_harness.h"

#define SEMAPHORES 4

/* The first two columns are used. The semaphores of one column share a root. */
static tutex_sema_t semas[SEMAPHORES / 2][TUTEX_SEMA_ROOTS];
static int finished;

static tutex_sema_t *sema_at(int i)
{
	return &semas[i / 2][i % 2];
}

static void release_all(int signal)
{
	for (int i = 0; i < SEMAPHORES; i++)
		(i % 2 ? tutex_sema_handoff : tutex_sema_release)(sema_at(i));
}

static void *acquire(void *sema)
{
	tutex_sema_acquire(sema);
	__atomic_fetch_add(&finished, 1, __ATOMIC_RELAXED);
	return NULL;
}

static bool handler_wakes_all(void)
{
	struct tutex_sema_root *root = tutex_table_root((uintptr_t)sema_at(0));

	for (int i = 0; i < SEMAPHORES; i++)
		must(eventually(tutex_table_waiters((uintptr_t)sema_at(i)) == 1));

	signal(SIGUSR1, release_all);
	tutex_thread_lock(&root->lock);
	raise(SIGUSR1);
	tutex_thread_unlock(&root->lock);

	must(eventually(tutex_peek(&finished) == SEMAPHORES));
	for (int i = 0; i < SEMAPHORES; i++) {
		if (tutex_sema_units(sema_at(i)))
			return false;
	}
	return true;
}

TEST(threads_on_the_linux_backend)
{
	pthread_t thread;

	setenv("TUTEX_BACKEND", "linux", true);
	for (int i = 0; i < SEMAPHORES; i++)
		ASSERT_EQ(0, pthread_create(&thread, NULL, acquire, sema_at(i)));
	EXPECT_TRUE(handler_wakes_all());
}

TEST(fibers)
{
	for (int i = 0; i < SEMAPHORES; i++)
		ASSERT_EQ(0, tutex_fiber_spawn(NULL, NULL, acquire, sema_at(i)));
	EXPECT_TRUE(handler_wakes_all());
}

/* The signals arrive anywhere in the scheduler, which the fibers keep busy. */

#define SIGNALS 1000

static tutex_sema_t ticks;
static int taken;

static void tick(int signal)
{
	tutex_sema_release(&ticks);
}

static void *take_ticks(void *unused)
{
	while (tutex_peek(&taken) < SIGNALS) {
		struct timespec soon = deadline_in(CLOCK_MONOTONIC, 20 * MICROSECOND);

		if (!tutex_sema_timedacquire(&ticks, &soon, 0))
			__atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

TEST(signals_at_any_point_in_a_worker)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM };
	const struct timespec period = { .tv_nsec = 500 * MICROSECOND };
	tutex_fiber_t *fibers[8];
	sigset_t alarm;
	timer_t timer;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick, .sa_flags = SA_RESTART }, NULL);
	ASSERT_EQ(0, tutex_fiber_start_workers(1, 0));
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL); /* so only the worker gets it */

	for (size_t i = 0; i < ARRAY_SIZE(fibers); i++)
		ASSERT_EQ(0, tutex_fiber_spawn(&fibers[i], NULL, take_ticks, NULL));
	ASSERT_EQ(0, timer_create(CLOCK_MONOTONIC, &event, &timer));
	ASSERT_EQ(0, timer_settime(timer, 0, &(struct itimerspec){ period, period }, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(fibers); i++)
		EXPECT_EQ(0, tutex_fiber_join(fibers[i], NULL));
}

TEST_HARNESS_MAIN
