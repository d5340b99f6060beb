// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* However a program ends, and whatever goes wrong, the file is valid and says so. */
#include <signal.h>

#include "kselftest_harness.h"
#include "recording.h"

#define SUBJECT "-- \"$OUTPUT/subject\" "

DEFINE_RECORDING_FIXTURE(endings)

TEST_F(endings, status_and_streams_pass_through)
{
	const struct outcome *outcome = record("sh -c 'echo \"$0\"; exit 7' --duration");

	EXPECT_EQ(7, outcome->status);
	EXPECT_STREQ("--duration\n", outcome->out);
	EXPECT_IN(outcome->err, "No lock was seen");
	EXPECT_TRUE(says("{'ending': {'how': 'exit', 'status': 7}}"));
	EXPECT_EQ(0, count("{}"));
}

TEST_F(endings, crash)
{
	EXPECT_EQ(-SIGSEGV, record(SUBJECT "crash")->status);
	EXPECT_TRUE(says("{'ending': {'how': 'signal', 'signal': %d}}", SIGSEGV));
	EXPECT_EQ(1, count("{'ph': 'b', 'lock': 'a_mutex', 'lane': 'subject'}"));
}

TEST_F(endings, killed)
{
	EXPECT_EQ(-SIGKILL, record(SUBJECT "killed")->status);
	EXPECT_EQ(1, count("{'ph': 'b', 'lock': 'a_mutex'}"));
}

TEST_F(endings, interrupted_deadlock)
{
	signal(SIGINT, SIG_DFL); /* a shell ignores it for what it runs in the background */
	EXPECT_EQ(-SIGINT, record(SUBJECT "deadlock")->status);
	EXPECT_TRUE(says("{'ending': {'how': 'interrupt'}}"));
	EXPECT_EQ(1, count("{'ph': 'B', 'name': 'sleep', 'lock': 'a_mutex', 'lane': 'stuck'}"));
	EXPECT_EQ(4, unfinished()); /* the hold, the wait, the sleep and its place in the queue */
}

TEST_F(endings, a_thread_is_not_cancelled_inside_an_observer)
{
	EXPECT_EQ(0, record(SUBJECT "cancelled")->status);
	EXPECT_EQ(0, dropped("library"));
	EXPECT_EQ(1, count("{'ph': 'E', 'name': 'sleep', 'kind': 'word'}"));
	EXPECT_EQ(1, count("{'name': 'exit'}"));
}

/* The reader holds each end to a later time than its beginning. */
TEST_F(endings, a_coarse_clock_gives_no_empty_sleep)
{
	EXPECT_EQ(0, record(SUBJECT "coarse_clock")->status);
	EXPECT_EQ(3, count("{'name': 'sleep', 'result': 'changed'}"));
}

/* cat ends only when nobody has the pipe open any more. */
TEST_F(endings, duration_stops_all_descendants)
{
	const struct outcome *outcome = shell(
		"tutex record -o \"$FILE\" --duration 0.2 -- sh -c 'setsid sleep 999 & sleep 999' | cat");

	EXPECT_IN(outcome->err, "stopped after 0.2 s");
	EXPECT_EQ(0, record("--duration 0.01 sleep 999")->status);
	EXPECT_TRUE(says("{'ending': {'how': 'duration'}}"));
}

/* A shell can leave us a child of its own: here, the one that saves the recording. */
TEST_F(endings, duration_spares_a_child_that_came_before)
{
	const struct outcome *outcome =
		shell("bash -c 'exec tutex record -o >(wc -l) --duration 0.01 sleep 999' | cat");

	EXPECT_LT(0, strtol(outcome->out, NULL, 10));
}

TEST_F(endings, drops_are_counted)
{
	const struct outcome *outcome = record("--max-events 1000 " SUBJECT "million");
	long total = count("{'cat': 'hold'}") + dropped("library");

	EXPECT_EQ(0, outcome->status);
	EXPECT_IN(outcome->err, "dropped 99");
	EXPECT_IN(outcome->err, "--max-events");
	EXPECT_EQ(1, count("{'name': 'dropped', 'from': 'library', 'count': %ld}",
			   dropped("library")));

	/* The first that is kept may be a release, which then ends no hold. */
	EXPECT_LE(999999, total);
	EXPECT_GE(1000000, total);
}

TEST_F(endings, a_full_log_keeps_the_end_and_what_is_still_open)
{
	EXPECT_IN(record("--max-events 1000 " SUBJECT "early_deadlock")->err, "only the last");
	EXPECT_IN(shell("tutex report --text \"$FILE\"")->out, "ends in a deadlock");
	EXPECT_EQ(1, count("{'ph': 'b', 'lock': 'a_spin'}"));
	EXPECT_EQ(2, count("{'ph': 'b', 'early': true, 'function': 'take_in_turn'}"));
	EXPECT_EQ(2, count("{'name': 'wait', 'early': true, 'function': 'take_in_turn'}"));
	EXPECT_EQ(1, count("{'name': 'wait', 'lock': 'accounts', 'lane': 'fiber 1 (behind)'}"));
	EXPECT_EQ(1, count("{'ph': 'b', 'lock': 'accounts+0x10', 'lane': 'fiber 1 (behind)'}"));
}

TEST_F(endings, uncontended_locks_can_be_left_out)
{
	EXPECT_EQ(0, record("--contended --max-events 1000 " SUBJECT "mostly_uncontended")->status);
	EXPECT_EQ(0, dropped("library"));
	EXPECT_EQ(0, count("{'lock': 'a_mutex'}"));
	EXPECT_EQ(2, count("{'ph': 'b', 'lock': 'a_futex'}"));
	EXPECT_EQ(0, unfinished());
}

/* The limit on a file's size stands for a full disk. If its signal is not ignored, it kills. */
TEST_F(endings, a_failed_write_keeps_the_old_file)
{
	const struct outcome *outcome = shell(
		"echo old >\"$FILE\"; (trap '' XFSZ; exec tutex record -o \"$FILE\" -- "
		"sh -c 'prlimit --pid $PPID --fsize=500'); ls -A \"${FILE%/*}\"; cat \"$FILE\"");

	EXPECT_IN(outcome->err, "File too large");
	EXPECT_STREQ("a recording\nold\n", outcome->out);
	EXPECT_STREQ("old\n", shell("tutex record -o \"$FILE\" -- "
				    "sh -c 'prlimit --pid $PPID --core=0 --fsize=500'; "
				    "rm -f \"${FILE%/*}\"/.tutex-*; cat \"$FILE\"")
				      ->out);
}

TEST_F(endings, a_million_events)
{
	const struct outcome *outcome = shell("tutex record -o /dev/stdout " SUBJECT
					      "million | grep -c '\"hold\"'");

	EXPECT_STREQ("1000000\n", outcome->out);
	EXPECT_EQ(NULL, strstr(outcome->err, "dropped"));
}

TEST_F(endings, names_stay_text)
{
	EXPECT_EQ(0, record(SUBJECT "odd_name")->status);
	EXPECT_EQ(1, count("{'ph': 'b', 'lane': '\\\"\\\\<b>\\n?é?'}"));
}

TEST_F(endings, a_missing_program_costs_no_file)
{
	const struct outcome *outcome = shell("tutex record -o \"$FILE\" /no/such/program");

	EXPECT_EQ(127, outcome->status);
	EXPECT_IN(outcome->err, "cannot run /no/such/program");
	EXPECT_NE(0, access(recording_file, F_OK));
	EXPECT_STREQ("old\n",
		     shell("echo old >\"$FILE\"; tutex record -o \"$FILE\" /; cat \"$FILE\"")->out);
}

TEST_F(endings, an_old_file_is_replaced_whole)
{
	shell("seq 100000 >\"$FILE\"; chmod 640 \"$FILE\"");
	EXPECT_EQ(0, record("true")->status);
	EXPECT_STREQ("640\n", shell("stat -c %a \"$FILE\"")->out);
}

/* The file must not take the number of a closed stream, where it would get the messages. */
TEST_F(endings, closed_streams_spoil_nothing)
{
	EXPECT_STREQ("old\n", shell("echo old >\"$FILE\"; tutex record -o \"$FILE\" / 2>&-; "
				    "cat \"$FILE\"")
				      ->out);
	EXPECT_EQ(0, record("true <&- >&- 2>&-")->status);
}

TEST_F(endings, what_the_program_wrote_is_kept)
{
	EXPECT_IN(shell("tutex record -o /dev/stdout echo hello")->out, "hello\n{\"metadata\"");
}

TEST_F(endings, an_unwritable_file_is_an_error)
{
	const struct outcome *outcome = shell("tutex record -o /no/such/file echo ran");

	EXPECT_EQ(125, outcome->status);
	EXPECT_STREQ("", outcome->out);
	EXPECT_IN(outcome->err, "cannot write /no/such/file");

	outcome = shell("tutex record -o /dev/full true");
	EXPECT_EQ(125, outcome->status);
	EXPECT_IN(outcome->err, "No space left");
}

TEST_F(endings, bad_options_are_refused)
{
	EXPECT_EQ(125, shell("TUTEX_BACKEND=other tutex record true")->status);
	EXPECT_IN(shell("tutex record")->err, "which program?");
	EXPECT_IN(shell("tutex record --duration nan true")->err, "--duration takes seconds");
	EXPECT_EQ(2, shell("tutex record --max-events 99999999999 true")->status);
}

TEST_F(endings, a_stale_variable_harms_no_file)
{
	EXPECT_STREQ(
		"mine\n",
		shell("echo mine >\"$FILE\"; TUTEX_JOURNAL=/proc/self/fd/7 \"$OUTPUT/subject\" timeouts 7<>\"$FILE\" && cat \"$FILE\"")
			->out);
}

TEST_F(endings, the_example_runs)
{
	const struct outcome *outcome = record("\"$OUTPUT/../../examples/greedy\" hybrid mutex");

	EXPECT_EQ(0, outcome->status);
	EXPECT_EQ(60, count("{'ph': 'b', 'kind': 'hybrid', 'lane': 'greedy'}"));
	EXPECT_LE(1, count("{'ph': 'b', 'kind': 'mutex', 'lane': 'polite'}"));
	EXPECT_EQ(2, shell("\"$OUTPUT/../../examples/greedy\" mutex other")->status);
}

TEST_HARNESS_MAIN
