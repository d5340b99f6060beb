// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How a process chooses its backend, wherever it runs. Each case begins with none chosen. */
#include "kinds.h"

static long time_out(void *lock)
{
	return mutex_kind.timedlock(lock, LONG_AGO, 0);
}

TEST(the_choice_is_made_once)
{
	setenv("TUTEX_BACKEND", "linux", 1);
	EXPECT_EQ(NULL, tutex_init());
	setenv("TUTEX_BACKEND", "device", 1);
	EXPECT_EQ(NULL, tutex_init());
	EXPECT_STREQ("linux", tutex_backend_name());
}

TEST(the_default_is_the_device_if_there_is_one)
{
	setenv("TUTEX_BACKEND", "", 1);
	EXPECT_STREQ(access(TUTEX_DEVICE_PATH, F_OK) ? "linux" : "device", tutex_backend_name());
}

TEST(an_unknown_name_is_refused)
{
	const char *message = "TUTEX_BACKEND must be \"device\" or \"linux\"";

	setenv("TUTEX_BACKEND", "Linux", 1);
	EXPECT_STREQ(message, tutex_init());
	EXPECT_TRUE(aborts_with(message, time_out, lock_new_held(&mutex_kind, 0)));

	setenv("TUTEX_BACKEND", "linux", 1);
	EXPECT_EQ(NULL, tutex_init());
}

TEST(a_lack_of_descriptors_is_named)
{
	struct rlimit limit, none;
	const char *problem;

	setenv("TUTEX_BACKEND", "device", 1);
	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &limit));
	none = (struct rlimit){ .rlim_max = limit.rlim_max };
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &none));
	errno = EDOM;
	problem = tutex_init();
	EXPECT_EQ(EDOM, errno);
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &limit));
	EXPECT_TRUE(problem && strstr(problem, "ulimit -n"));
}

TEST_HARNESS_MAIN
