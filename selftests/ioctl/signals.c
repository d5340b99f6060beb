// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What signals, kills, stops and the freezer do to a sleeper. */
#include <sys/stat.h>

#include "sleeping.h"

#define CGROUP "/sys/fs/cgroup/tutex-test"

static uint32_t word;
static struct waiter waiter;

TEST_F(sleeping, handler_interrupts)
{
	catch_signal(SIGUSR1, 0);
	park(&waiter, variant->sleep(&word, 0));
	pthread_kill(waiter.call.thread, SIGUSR1);
	EXPECT_EQ(-EINTR, finish(&waiter));
	EXPECT_EQ(0, word);
}

TEST_F(sleeping, sa_restart_resumes_only_an_untimed_call)
{
	catch_signal(SIGUSR1, SA_RESTART);
	park(&waiter, variant->sleep(&word, 0));
	pthread_kill(waiter.call.thread, SIGUSR1);
	ASSERT_TRUE(eventually(signals_caught() == 1));
	ASSERT_TRUE(await_waiters(&word, variant->table, 1));
	ASSERT_EQ(1, issue(variant->wake(&word, 0)));
	EXPECT_EQ(0, finish(&waiter));

	park(&waiter, within(variant->sleep(&word, 0), HOUR, 0));
	pthread_kill(waiter.call.thread, SIGUSR1);
	EXPECT_EQ(-EINTR, finish(&waiter));
}

TEST_F(sleeping, wake_that_counted_it_beats_a_signal)
{
	long woken;

	catch_signal(SIGUSR1, 0);
	share_one_cpu();
	park(&waiter, variant->sleep(&word, 0));
	raise_own_priority();
	pthread_kill(waiter.call.thread, SIGUSR1);
	woken = issue(variant->wake(&word, 0));
	EXPECT_EQ(woken ? 0 : -EINTR, finish(&waiter));
}

TEST_F(sleeping, kill_ends_it_and_empties_the_table)
{
	pid_t child = park_child(variant->sleep(&word, 0));

	kill(child, SIGKILL);
	EXPECT_EQ(-SIGKILL, child_finish(child));
}

TEST_F(sleeping, goes_on_after_a_stop)
{
	uint32_t *shared = map_shared(-1);
	pid_t child = park_child(within(variant->sleep(shared, TUTEX_SHARED), HOUR, 0));

	kill(child, SIGSTOP);
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	kill(child, SIGCONT);
	ASSERT_TRUE(await_waiters(shared, TUTEX_SHARED | variant->table, 1));
	ASSERT_EQ(1, issue(variant->wake(shared, TUTEX_SHARED)));
	EXPECT_EQ(0, child_finish(child));
}

TEST_F(sleeping, freezes_and_goes_on_after_the_thaw)
{
	uint32_t *shared = map_shared(-1);
	pid_t child = park_child(variant->sleep(shared, TUTEX_SHARED));
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", child);
	ASSERT_TRUE(mkdir(CGROUP, 0755) == 0 || errno == EEXIST);
	write_file(CGROUP "/cgroup.procs", pid);
	write_file(CGROUP "/cgroup.freeze", "1");
	EXPECT_TRUE(eventually(file_has(CGROUP "/cgroup.events", "frozen 1")));
	write_file(CGROUP "/cgroup.freeze", "0");

	ASSERT_TRUE(await_waiters(shared, TUTEX_SHARED | variant->table, 1));
	ASSERT_EQ(1, issue(variant->wake(shared, TUTEX_SHARED)));
	EXPECT_EQ(0, child_finish(child));
	EXPECT_TRUE(eventually(rmdir(CGROUP) == 0));
}

TEST_HARNESS_MAIN
