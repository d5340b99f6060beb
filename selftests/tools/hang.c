// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A lock that never lets go must end the measurement. Built with a short patience. */
#include <unistd.h>

#include "../../tools/lib/measure/trial.h"
#include "kselftest_harness.h"
#include "shell.h"

static void never_unlock(void *lock)
{
}

TEST(a_stuck_lock_is_named)
{
	struct lock_kind stuck = futex_kind;
	char message[256] = "";
	int channel[2], status;
	pid_t child;

	stuck.name = "faulty";
	stuck.unlock = never_unlock;
	ASSERT_EQ(0, pipe(channel));
	child = fork();
	if (!child) {
		dup2(channel[1], STDERR_FILENO);
		try_long_wait(&stuck, MILLISECOND);
		_exit(0);
	}
	close(channel[1]);

	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(W_EXITCODE(1, 0), status);
	ASSERT_LT(0, read(channel[0], message, sizeof(message) - 1));
	EXPECT_IN(message, "the faulty lock is stuck");
}

TEST_HARNESS_MAIN
