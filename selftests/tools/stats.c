// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex stats, against what the module itself says. */
#include <errno.h>
#include <tutex.h>

#include "../support/support.h"
#include "kselftest_harness.h"
#include "shell.h"

static json_t *read_stats(void)
{
	json_t *stats = json_loads(shell("tutex stats --json")->out, 0, NULL);

	must(stats);
	return stats;
}

static json_int_t growth(const json_t *before, const json_t *after, const char *name)
{
	return json_integer_value(json_object_get(after, name)) -
	       json_integer_value(json_object_get(before, name));
}

static long wait_on(void *word)
{
	return tutex_wait(word, 0, NULL, 0);
}

TEST(counters_follow_the_calls)
{
	json_t *before = read_stats(), *after;
	struct call waiter;
	uint32_t word = 0;

	call_start(&waiter, wait_on, &word);
	ASSERT_TRUE(await_waiters(&word, 0, 1));
	EXPECT_IN(shell("tutex stats")->out, "\nwaiters 1\n");
	ASSERT_EQ(1, tutex_wake(&word, 1, 0));
	ASSERT_EQ(0, call_finish(&waiter));
	ASSERT_EQ(-EAGAIN, tutex_wait(&word, 1, NULL, 0));

	after = read_stats();
	EXPECT_EQ(2, growth(before, after, "waits"));
	EXPECT_EQ(1, growth(before, after, "mismatches"));
	EXPECT_EQ(1, growth(before, after, "wakes"));
	EXPECT_EQ(1, growth(before, after, "woken"));
	EXPECT_EQ(0, growth(before, after, "waiters"));
}

TEST(lines_and_json_agree)
{
	json_t *stats = read_stats(), *value;
	const char *lines = shell("tutex stats")->out;
	const char *name;
	char line[64];

	EXPECT_EQ(TUTEX_STAT_COUNT, json_object_size(stats));
	json_object_foreach(stats, name, value) {
		int length = sprintf(line, "%s %lld\n", name, json_integer_value(value));

		ASSERT_EQ(0, strncmp(lines, line, length)) TH_LOG("no %s in %s", line, lines);
		lines += length;
	}
	EXPECT_STREQ("", lines);
}

TEST(says_when_the_module_is_avoided)
{
	const struct outcome *run = shell("TUTEX_BACKEND=linux tutex stats");

	EXPECT_EQ(1, run->status);
	EXPECT_IN(run->err, "TUTEX_BACKEND=linux");
}

TEST_HARNESS_MAIN
