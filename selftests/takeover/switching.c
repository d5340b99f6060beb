// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turning the takeover on and off, and unloading it, while threads sleep. */
#include <fcntl.h>
#include <sys/wait.h>

#include "behaviour.h"

#define DEVICE "/dev/tutex-takeover"
#define NOBODY 65534

static uint32_t word, other;

static bool is_on(void)
{
	struct call call;
	uint32_t own = 0;
	bool on;

	start_waiter(&call, wait_on, &own);
	on = module_waiters(&own, 0);
	must(wake(&own, 1) == 1 && call_finish(&call) == 0);
	return on;
}

static void the_switch_decides_where_a_wait_goes(void)
{
	must(!is_on());
	takeover_switch(true);
	must(is_on());
	takeover_switch(false);
	must(!is_on());
}

/* Put two waiters on the word, switch, and put two more. */
static void fill_both_tables(struct call calls[4], bool end_on)
{
	for (int i = 0; i < 4; i++) {
		takeover_switch(i < 2 ? !end_on : end_on);
		start_waiter(&calls[i], wait_on, &word);
	}
	must(module_waiters(&word, 0) == 2);
}

static void finish(struct call *calls, int count)
{
	for (int i = 0; i < count; i++)
		must(call_finish(&calls[i]) == 0);
}

static void a_wake_takes_the_oldest_from_both_tables(void)
{
	struct call calls[4];

	for (int on = 0; on < 2; on++) {
		fill_both_tables(calls, on);
		must(wake(&word, 1) == 1);
		finish(calls, 1);
		must(wake(&word, 2) == 2);
		finish(calls + 1, 2);
		must(wake(&word, INT_MAX) == 1);
		finish(calls + 3, 1);
	}
}

static void a_requeue_counts_across_both_tables(void)
{
	struct call calls[4];

	for (int on = 0; on < 2; on++) {
		fill_both_tables(calls, on);
		must(raw_futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 1, 2, &other, 1) == -EAGAIN);
		must(raw_futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 1, 2, &other, 0) == 3);
		finish(calls, 1);
		finish(calls + 2, 1); /* the second table's waiter is woken, and not moved */
		must(wake(&other, INT_MAX) == 1);
		finish(calls + 1, 1);
		must(wake(&word, INT_MAX) == 1);
		finish(calls + 3, 1);
	}
}

static void a_requeue_that_only_moves_wakes_nobody(void)
{
	struct call calls[4];

	for (int on = 0; on < 2; on++) {
		fill_both_tables(calls, on);
		must(raw_futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 0, INT_MAX, &other, 0) == 4);
		must(wake(&other, INT_MAX) == 4);
		finish(calls, 4);
	}
}

static void a_wake_op_changes_its_word_once(void)
{
	const uint32_t add_one_if_zero = FUTEX_OP(FUTEX_OP_ADD, 1, FUTEX_OP_CMP_EQ, 0);
	struct call calls[4];

	for (int on = 0; on < 2; on++) {
		word = 0;
		fill_both_tables(calls, on);
		must(raw_futex(&other, FUTEX_WAKE_OP_PRIVATE, 1, 3, &word, add_one_if_zero) == 3);
		finish(calls, 3);
		must(raw_futex(&word, FUTEX_WAKE_OP_PRIVATE, 1, 1, &word, add_one_if_zero) == 1);
		finish(calls + 3, 1);
		must(word == 2);
	}
}

static void only_a_sleeper_in_our_table_prevents_unloading(void)
{
	struct call ours, theirs;

	start_waiter(&theirs, wait_on, &other);
	takeover_switch(true);
	must(takeover_try_unload() == -EWOULDBLOCK);
	start_waiter(&ours, wait_on, &word);
	takeover_switch(false);
	must(takeover_try_unload() == -EWOULDBLOCK);

	must(wake(&word, 1) == 1 && call_finish(&ours) == 0);
	must(takeover_try_unload() == 0);
	must(takeover_load("enabled=1"));
	must(wake(&other, 1) == 1 && call_finish(&theirs) == 0);
}

static long wait_a_day(void *shared)
{
	const struct timespec day = { .tv_sec = 86400 };

	return raw_futex(shared, FUTEX_WAIT, 0, (uintptr_t)&day, NULL, 0);
}

static void await_shared_waiter(const uint32_t *shared)
{
	must(eventually(raw_futex(shared, FUTEX_REQUEUE, 0, 1, shared, 0) == 1));
}

static void stop(pid_t child)
{
	must(kill(child, SIGSTOP) == 0 && waitpid(child, NULL, WUNTRACED) == child);
}

/* The kernel restarts a timed wait through a function that the wait has named. */
static void a_stopped_wait_restarts_after_an_unload(void)
{
	uint32_t *shared = shared_memory(sizeof(*shared));
	pid_t child;

	takeover_switch(true);
	child = child_start(wait_a_day, shared);
	await_shared_waiter(shared);
	must(module_stat(TUTEX_STAT_WAITERS) == 1);

	stop(child);
	takeover_unload();
	must(kill(child, SIGCONT) == 0);
	await_shared_waiter(shared);

	stop(child);
	must(takeover_load("enabled=1"));
	must(kill(child, SIGCONT) == 0);
	await_shared_waiter(shared);
	must(module_stat(TUTEX_STAT_WAITERS) == 1);
	must(raw_futex(shared, FUTEX_WAKE, 1, 0, NULL, 0) == 1 && child_finish(child) == 0);
}

static long hold_device(void *opened)
{
	must(open(DEVICE, O_RDONLY) >= 0);
	__atomic_store_n((bool *)opened, true, __ATOMIC_RELEASE);
	return pause();
}

static void it_is_on_until_the_last_holder_is_gone(void)
{
	bool *opened = shared_memory(sizeof(*opened));
	pid_t child = child_start(hold_device, opened);
	int fd = open(DEVICE, O_RDONLY);

	must(fd >= 0 && is_on());
	must(eventually(__atomic_load_n(opened, __ATOMIC_ACQUIRE)));
	close(fd);
	must(is_on());
	must(kill(child, SIGKILL) == 0 && child_finish(child) == -SIGKILL);
	must(!is_on());
}

static void only_root_can_turn_it_on(void)
{
	must(setuid(NOBODY) == 0);
	must(open(DEVICE, O_RDONLY) < 0 && errno == EACCES);
	must(open("/sys/module/tutex_takeover/parameters/enabled", O_WRONLY) < 0 &&
	     errno == EACCES);
}

const struct test switching_tests[] = { { NAMED(the_switch_decides_where_a_wait_goes) },
					{ NAMED(a_wake_takes_the_oldest_from_both_tables) },
					{ NAMED(a_requeue_counts_across_both_tables) },
					{ NAMED(a_requeue_that_only_moves_wakes_nobody) },
					{ NAMED(a_wake_op_changes_its_word_once) },
					{ NAMED(only_a_sleeper_in_our_table_prevents_unloading) },
					{ NAMED(a_stopped_wait_restarts_after_an_unload) },
					{ NAMED(it_is_on_until_the_last_holder_is_gone) },
					{ NAMED(only_root_can_turn_it_on) },
					{} };
