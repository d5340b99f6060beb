// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a program is told when a stack overflows, and when its fibers are blocked for good. */
#include "helpers.h"

static void run_named(const char *name, void *(*function)(void *), void *argument)
{
	tutex_fiber_t *fiber;

	must(tutex_fiber_spawn(&fiber, name, function, argument) == 0);
	join(fiber);
}

/* Overflow */

struct descent {
	size_t frame_size;
	bool yielding; /* so that the overflow may come in the middle of a switch */
};

static void *descend(void *argument)
{
	const struct descent *descent = argument;
	char frame[descent->frame_size];

	explicit_bzero(frame, 1);
	if (descent->yielding)
		tutex_fiber_yield();
	if (descent->frame_size)
		descend(argument);
	explicit_bzero(frame, 1);
	return NULL;
}

static void *keep_yielding(void *flag)
{
	while (!is_set(flag))
		tutex_fiber_yield();
	return NULL;
}

static long overflow(void *descent)
{
	bool never = false;

	start_workers(1);
	spawn(keep_yielding, &never);
	run_named("deep %s", descend, descent);
	return 0;
}

TEST(an_overflow_names_its_fiber)
{
	const char *cause = "fiber 2 (deep %s) overflowed its stack";

	EXPECT_TRUE(aborts_with(cause, overflow, &(struct descent){ 100, false }));
	EXPECT_TRUE(aborts_with(cause, overflow, &(struct descent){ 100000, false }));
	EXPECT_TRUE(aborts_with(cause, overflow, &(struct descent){ 1, true }));
}

static long overflow_among_many(void *descent)
{
	static tutex_sema_t never;

	start_workers(1);
	for (int i = 0; i < 17000; i++)
		spawn(acquire, &never);
	run_named("late", descend, descent);
	return 0;
}

/* Where Linux allows it, so late a stack has another kind of guard. */
TEST(an_overflow_is_caught_among_many_stacks)
{
	EXPECT_TRUE(aborts_with("fiber 17001 (late) overflowed", overflow_among_many,
				&(struct descent){ 100, false }));
}

/* Linux drops a signal for whose frame the stack has no room, and sends SIGSEGV in its place. */
static void *descend_amid_signals(void *unused)
{
	unsigned int caught = signals_caught();
	char frame[256];

	explicit_bzero(frame, 1);
	raise(SIGUSR1);
	if (signals_caught() != caught)
		descend_amid_signals(NULL);
	explicit_bzero(frame, 1);
	return NULL;
}

static long overflow_by_a_signal(void *unused)
{
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0);
	catch_signal(SIGUSR1, 0);
	in_fiber(descend_amid_signals, NULL);
	return 0;
}

TEST(an_overflow_by_a_signal_is_fatal_too)
{
	EXPECT_GT(0, child_finish(child_start(overflow_by_a_signal, NULL)));
}

static void exit_with_7(int signal)
{
	_exit(7);
}

static void *touch(void *address)
{
	explicit_bzero(address, 1);
	return NULL;
}

static long fault(void *with_handler)
{
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0);
	if (with_handler)
		signal(SIGSEGV, exit_with_7);
	in_fiber(touch, mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	return 0;
}

TEST(any_other_fault_is_the_programs_own)
{
	EXPECT_EQ(-SIGSEGV, child_finish(child_start(fault, NULL)));
	EXPECT_EQ(7, child_finish(child_start(fault, "with a handler")));
}

/* Deadlock */

static tutex_mutex_t held = { .both = TUTEX_MUTEX_LOCKED }, guard;
static tutex_cond_t cond;
static tutex_sema_t sema;

static void *lock_held(void *unused)
{
	tutex_mutex_lock(&held);
	return NULL;
}

static void *wait_on_cond(void *unused)
{
	tutex_mutex_lock(&guard);
	tutex_cond_wait(&cond, &guard);
	return NULL;
}

static void *block_in_every_way(void *unused)
{
	spawn(acquire, &sema);
	spawn(wait_on_cond, NULL);
	run_named("locker", lock_held, NULL);
	return NULL;
}

static long leave_soon(void *unused)
{
	nap(10 * MILLISECOND);
	return 0;
}

static long deadlock(void *unused)
{
	struct call bystander;
	sigset_t alarm;

	/* A profiler's signals, for example, must not hold off the report. */
	start_workers(2);
	catch_signal(SIGALRM, 0);
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	ualarm(100000, 100000);

	call_start(&bystander, leave_soon, NULL);
	run_named("boss", block_in_every_way, NULL);
	return 0;
}

TEST(a_deadlock_says_who_waits_on_what)
{
	char report[512];

	snprintf(report, sizeof(report),
		 "tutex: fiber 1 (boss) waits to join fiber 4 (locker)\n"
		 "tutex: fiber 2 waits on the semaphore at %p\n"
		 "tutex: fiber 3 waits on the condition variable or lock at %p\n"
		 "tutex: fiber 4 (locker) waits on the mutex at %p\n"
		 "tutex: deadlock: ",
		 &sema, &cond, &held);
	EXPECT_TRUE(aborts_with(report, deadlock, NULL));
}

/* Each outlasts the second after which the runtime looks for a deadlock. */
#define LONG_WAIT (1300 * MILLISECOND)

static void *release_after_sleep(void *unused)
{
	tutex_fiber_sleep(LONG_WAIT);
	return release(&sema);
}

static void *release_after_nap(void *unused)
{
	nap(LONG_WAIT);
	return release(&sema);
}

struct rescue {
	void *(*function)(void *unused);
	bool by_fiber;
};

static long await_rescue(void *argument)
{
	const struct rescue *rescue = argument;
	tutex_fiber_t *waiter;

	start_workers(2);
	waiter = spawn(acquire, &sema);
	if (rescue->by_fiber)
		in_fiber(rescue->function, NULL);
	else
		rescue->function(NULL);
	join(waiter);
	return 0;
}

TEST(a_long_wait_is_no_deadlock)
{
	struct rescue rescues[] = {
		{ release_after_sleep, true },
		{ release_after_sleep, false },
		{ release_after_nap, true },
		{ release_after_nap, false },
	};
	pid_t children[4];

	for (int i = 0; i < 4; i++)
		children[i] = child_start(await_rescue, &rescues[i]);
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(0, child_finish(children[i]));
}

TEST_HARNESS_MAIN
