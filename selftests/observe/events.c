// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tracepoints: each fires when it should, and agrees with the snapshot. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "kselftest_harness.h"
#include "scene.h"

#define TRACING "/sys/kernel/tracing/"

static uint32_t word, other;

static void set(const char *path, const char *value)
{
	FILE *file = fopen(path, "w");

	must(file && fputs(value, file) >= 0 && fclose(file) == 0);
}

/* clang-format off */
FIXTURE(events) {};
/* clang-format on */

FIXTURE_SETUP(events)
{
	set(TRACING "trace", "");
	set(TRACING "events/tutex/enable", "1");
}

FIXTURE_TEARDOWN(events)
{
	set(TRACING "events/tutex/enable", "0");
}

/* The names of the events so far, in order. */
static char *story(void)
{
	char *text = text_of_file(TRACING "trace"), *names = "";

	while ((text = strstr(text, ": tutex_"))) {
		text += strlen(": tutex_");
		names = format("%s%s%.*s", names, *names ? " " : "", (int)strcspn(text, ":"), text);
	}
	return names;
}

/* The common fields that an event must have for the only waiter in the snapshot. */
static char *place(pid_t tid, const uint32_t *address, bool sema)
{
	const char *snapshot = text_of_file(SNAPSHOT);

	return format("waiter=%d space=%016" PRIx64 " offset=%p sema=%d slot=%" PRIu64, tid,
		      field(snapshot, "space", 16), address, sema, field(snapshot, "number", 10));
}

#define EXPECT_EVENT(...) EXPECT_IN(text_of_file(TRACING "trace"), format(__VA_ARGS__))

TEST_F(events, wait_requeue_wake)
{
	struct call *waiter = waiter_on(&word, 0, "waiter");
	const char *before = place(waiter->tid, &word, false), *after;

	ASSERT_EQ(1, tutex_requeue(&word, &other, 0, 1, 0));
	after = place(waiter->tid, &other, false);
	ASSERT_EQ(1, tutex_wake(&other, 1, 0));
	ASSERT_EQ(0, call_finish(waiter));

	EXPECT_STREQ("wait requeue wake", story());
	EXPECT_EVENT("tutex_wait: %s address=%p priority=0 front=0\n", before, &word);
	EXPECT_EVENT("tutex_requeue: %s to_space=%016" PRIx64 " to_offset=%p to_slot=%" PRIu64 "\n",
		     before, field(after, "space", 16), &other, field(after, "slot", 10));
	EXPECT_EVENT("tutex_wake: %s\n", after);
}

TEST_F(events, handoff_and_ticket)
{
	struct call *waiter = waiter_on(&word, TUTEX_SEMAPHORE | TUTEX_LIFO, "waiter");
	uint64_t priority = field(text_of_file(SNAPSHOT), "priority", 10);
	const char *where = place(waiter->tid, &word, true);

	ASSERT_EQ(1, tutex_semrelease(&word, TUTEX_HANDOFF));
	ASSERT_EQ(0, call_finish(waiter));

	EXPECT_STREQ("wait handoff ticket", story());
	EXPECT_EVENT("tutex_wait: %s address=%p priority=%" PRIu64 " front=1\n", where, &word,
		     priority);
	EXPECT_EVENT("tutex_handoff: %s\n", where);
	EXPECT_EVENT("tutex_ticket: %s\n", where);
}

TEST_F(events, plain_release)
{
	struct call *waiter = waiter_on(&word, TUTEX_SEMAPHORE, "waiter");
	const char *where = place(waiter->tid, &word, true);

	ASSERT_EQ(1, tutex_semrelease(&word, 0));
	ASSERT_EQ(0, call_finish(waiter));

	EXPECT_STREQ("wait wake", story());
	EXPECT_EVENT("tutex_wake: %s\n", where);
}

TEST_F(events, timeouts)
{
	struct timespec deadline = deadline_in(CLOCK_MONOTONIC, MILLISECOND);

	ASSERT_EQ(-ETIMEDOUT, tutex_wait(&word, 0, &deadline, 0));
	ASSERT_EQ(-ETIMEDOUT, tutex_semacquire(&word, &deadline, 0));

	EXPECT_STREQ("wait leave timeout wait leave timeout", story());
	EXPECT_EVENT("tutex_timeout: waiter=%d\n", gettid());
}

TEST_F(events, watch)
{
	int watch = watch_on(&word);
	const char *where = place(0, &word, false);

	ASSERT_EQ(0, tutex_watch_disarm(watch));
	EXPECT_STREQ("wait leave", story());
	EXPECT_EVENT("tutex_leave: %s\n", where);
}

TEST_F(events, none_without_a_queue)
{
	ASSERT_EQ(-EAGAIN, tutex_wait(&word, 1, NULL, 0));
	ASSERT_EQ(0, tutex_wake(&word, 1, 0));
	ASSERT_EQ(0, tutex_semrelease(&word, 0));
	ASSERT_EQ(0, tutex_semacquire(&word, NULL, 0));
	EXPECT_STREQ("", story());
}

TEST_HARNESS_MAIN
