// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_SWAP. */
#include "fixture.h"

static uint32_t theirs, ours;
static struct waiter swapper, target[2];

/* Whether exactly the first target was woken. */
static bool woke_just_one(void)
{
	return finish(&target[0]) == 0 && issue(wake(&theirs, 2, 0)) == 1 &&
	       finish(&target[1]) == 0;
}

TEST_F(tutex, wakes_one_and_waits)
{
	park_all(target, 2, wait_on(&theirs, 0, 0));
	park(&swapper, swap(&theirs, &ours, 0, 0));
	ASSERT_EQ(1, issue(wake(&ours, 1, 0)));
	EXPECT_EQ(0, finish(&swapper));
	EXPECT_TRUE(woke_just_one());
}

TEST_F(tutex, wakes_even_if_the_value_has_changed)
{
	park_all(target, 2, wait_on(&theirs, 0, 0));
	EXPECT_EQ(-EAGAIN, issue(swap(&theirs, &ours, 1, 0)));
	EXPECT_TRUE(woke_just_one());
}

TEST_F(tutex, wakes_even_if_the_deadline_has_passed)
{
	park_all(target, 2, wait_on(&theirs, 0, 0));
	EXPECT_EQ(-ETIMEDOUT, issue(expired(swap(&theirs, &ours, 0, 0))));
	EXPECT_TRUE(woke_just_one());
}

TEST_F(tutex, never_wakes_itself)
{
	EXPECT_EQ(-ETIMEDOUT, issue(expired(swap(&ours, &ours, 0, 0))));
	park(&target[0], wait_on(&ours, 0, 0));
	EXPECT_EQ(-ETIMEDOUT, issue(expired(swap(&ours, &ours, 0, 0))));
	EXPECT_EQ(0, finish(&target[0]));
}

TEST_F(tutex, restart_does_not_wake_again)
{
	catch_signal(SIGUSR1, SA_RESTART);
	park_all(target, 2, wait_on(&theirs, 0, 0));
	park(&swapper, swap(&theirs, &ours, 0, 0));
	for (unsigned int sent = 1; sent <= 2; sent++) {
		pthread_kill(swapper.call.thread, SIGUSR1);
		ASSERT_TRUE(eventually(signals_caught() == sent));
		ASSERT_TRUE(await_waiters(&ours, 0, 1));
	}
	ASSERT_EQ(1, issue(wake(&ours, 1, 0)));
	EXPECT_EQ(0, finish(&swapper));
	EXPECT_EQ(1, swapper.request.args.swap.restarted);
	EXPECT_TRUE(woke_just_one());
}

static long swap_from(void *arguments)
{
	return raw_ioctl(device, TUTEX_IOC_SWAP, arguments);
}

TEST_F(tutex, is_interrupted_if_it_cannot_note_the_restart)
{
	struct tutex_swap_args *read_only = shared_memory(PAGE);

	*read_only = swap(&theirs, &ours, 0, 0).args.swap;
	ASSERT_EQ(0, mprotect(read_only, PAGE, PROT_READ));
	catch_signal(SIGUSR1, SA_RESTART);
	park_all(target, 2, wait_on(&theirs, 0, 0));
	call_start(&swapper.call, swap_from, read_only);
	ASSERT_TRUE(await_waiters(&ours, 0, 1));
	pthread_kill(swapper.call.thread, SIGUSR1);
	EXPECT_EQ(-EINTR, finish(&swapper));
	EXPECT_TRUE(woke_just_one());
}

TEST_F(tutex, reaches_another_process)
{
	uint32_t *words = map_shared(-1);
	pid_t child = park_child(wait_on(&words[0], 0, TUTEX_SHARED));

	EXPECT_EQ(-ETIMEDOUT, issue(expired(swap(&words[0], &words[1], 0, TUTEX_SHARED))));
	EXPECT_EQ(0, child_finish(child));
}

TEST_HARNESS_MAIN
