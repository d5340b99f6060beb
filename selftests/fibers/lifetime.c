// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Spawning and joining fibers, and starting and stopping their workers. */
#include "helpers.h"

static void *return_self(void *unused)
{
	return tutex_fiber_self();
}

TEST(a_spawn_starts_the_workers)
{
	tutex_fiber_t *fiber;

	errno = EDOM;
	fiber = spawn(return_self, NULL);
	EXPECT_EQ(fiber, join(fiber));
	EXPECT_EQ(NULL, tutex_fiber_self());
	EXPECT_EQ(-EBUSY, tutex_fiber_start_workers(1, 0));
	EXPECT_EQ(0, tutex_fiber_stop_workers());
	EXPECT_EQ(EDOM, errno);
}

static void *misuse_self(void *unused)
{
	must(tutex_fiber_join(tutex_fiber_self(), NULL) == -EDEADLK);
	must(tutex_fiber_stop_workers() == -EDEADLK);
	return NULL;
}

static tutex_fiber_t *unjoinable;

static void *show_self_and_wait(void *sema)
{
	__atomic_store_n(&unjoinable, tutex_fiber_self(), __ATOMIC_RELEASE);
	return acquire(sema);
}

TEST(bad_calls_are_refused)
{
	tutex_sema_t sema = {};

	EXPECT_EQ(-EINVAL, tutex_fiber_start_workers(TUTEX_FIBER_WORKERS_MAX + 1, 0));
	EXPECT_EQ(-EINVAL, tutex_fiber_start_workers(1, TUTEX_FIBER_STACK_MIN - 1));
	EXPECT_EQ(-EINVAL, tutex_fiber_start_workers(1, TUTEX_FIBER_STACK_MAX + 1));
	EXPECT_EQ(-EINVAL, tutex_fiber_spawn(NULL, NULL, NULL, NULL));
	EXPECT_EQ(-EINVAL, tutex_fiber_join(NULL, NULL));
	EXPECT_EQ(0, tutex_fiber_stop_workers());
	in_fiber(misuse_self, NULL);

	ASSERT_EQ(0, tutex_fiber_spawn(NULL, NULL, show_self_and_wait, &sema));
	ASSERT_TRUE(eventually(__atomic_load_n(&unjoinable, __ATOMIC_ACQUIRE)));
	EXPECT_EQ(-EINVAL, tutex_fiber_join(unjoinable, NULL));
	release(&sema);
	EXPECT_EQ(0, tutex_fiber_stop_workers());
}

static void *fibonacci(void *argument)
{
	uintptr_t n = (uintptr_t)argument;
	tutex_fiber_t *first, *second;

	if (n < 2)
		return argument;

	first = spawn(fibonacci, (void *)(n - 1));
	second = spawn(fibonacci, (void *)(n - 2));
	return (void *)((uintptr_t)join(first) + (uintptr_t)join(second));
}

TEST(fibers_spawn_and_join_fibers_on_any_number_of_workers)
{
	for (unsigned int workers = 1; workers <= 16; workers *= 2) {
		start_workers(workers);
		EXPECT_EQ((void *)55, in_fiber(fibonacci, (void *)10));
		ASSERT_EQ(0, tutex_fiber_stop_workers());
	}
}

static void *raise_flag_later(void *flag)
{
	tutex_fiber_sleep(20 * MILLISECOND);
	return raise_flag(flag);
}

TEST(stopping_waits_for_every_fiber_and_keeps_results)
{
	tutex_fiber_t *fiber = spawn(return_argument, "result");
	bool done = false;

	ASSERT_EQ(0, tutex_fiber_spawn(NULL, NULL, raise_flag_later, &done));
	ASSERT_EQ(0, tutex_fiber_stop_workers());
	EXPECT_TRUE(is_set(&done));
	EXPECT_STREQ("result", join(fiber));
}

static long spawn_and_stop_by_turns(void *unused)
{
	for (uintptr_t i = 0; i < 50; i++) {
		must(in_fiber(return_argument, (void *)i) == (void *)i);
		must(tutex_fiber_stop_workers() == 0);
	}
	return 0;
}

TEST(threads_may_spawn_while_others_stop)
{
	struct call threads[3];

	start_all(threads, 3, spawn_and_stop_by_turns, NULL);
	EXPECT_EQ(0, finish_all(threads, 3));
}

#define BIG_STACK (4 << 20)

static void *fill_stack(void *unused)
{
	char most[BIG_STACK - 1024];

	explicit_bzero(most, sizeof(most));
	return NULL;
}

TEST(a_stack_has_the_size_that_was_asked_for)
{
	start_workers(1);
	in_fiber(return_argument, NULL);
	ASSERT_EQ(0, tutex_fiber_stop_workers());

	ASSERT_EQ(0, tutex_fiber_start_workers(1, BIG_STACK + 4096));
	for (int i = 0; i < 3; i++)
		in_fiber(fill_stack, NULL);
}

/* ThreadSanitizer allows no threads in the child of a threaded process. */
#ifndef TUTEX_INSTRUMENTED
static long use_fibers_afresh(void *unused)
{
	must(!tutex_fiber_self());
	tutex_fiber_sleep(MILLISECOND);
	must(in_fiber(fibonacci, (void *)6) == (void *)8);
	return tutex_fiber_stop_workers();
}

static void *fork_and_wait(void *unused)
{
	return (void *)(intptr_t)child_finish(child_start(use_fibers_afresh, NULL));
}

TEST(a_child_of_fork_starts_with_no_fibers)
{
	tutex_sema_t sema = {};
	tutex_fiber_t *parked = spawn(acquire, &sema);

	EXPECT_EQ(NULL, fork_and_wait(NULL));
	EXPECT_EQ(NULL, in_fiber(fork_and_wait, NULL));
	release(&sema);
	join(parked);
}
#endif

TEST_HARNESS_MAIN
