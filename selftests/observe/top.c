// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex top: as plain text, and live in a terminal, which tmux provides. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include "kselftest_harness.h"
#include "scene.h"

#define ONCE "tutex top --once --delay 10"

static uint32_t jobs_ready, doorbell, accounts[16 * SAME_ROOT];

static bool is_plain(const char *text)
{
	for (; *text; text++)
		if (*text != '\n' && (*text < ' ' || *text > '~'))
			return false;
	return true;
}

TEST(once_with_nobody)
{
	const struct outcome *top = shell(ONCE);

	EXPECT_EQ(0, top->status);
	EXPECT_IN(top->out, "Nobody waits");
	EXPECT_IN(top->out, "0 of 65536 buckets in use");
}

TEST(once_names_words_and_threads)
{
	struct call *oldest = waiter_on(&jobs_ready, 0, "oldest");
	uint32_t *shared = shared_memory(4096), on_stack = 0;
	const char *text;

	waiter_on(&jobs_ready, 0, "\033]0;x\a%s");
	waiter_on(&accounts[1], TUTEX_SEMAPHORE, "teller");
	waiter_on(&on_stack, 0, "local");
	waiter_on(shared + 4, TUTEX_SHARED, "sharer");
	for (int i = 0; i < 130; i++)
		watch_on(&doorbell);

	text = shell(ONCE)->out;
	EXPECT_TRUE(is_plain(text));
	EXPECT_IN(text, "134 in the futex table, 1 in the semaphore table");
	EXPECT_EQ(line_with(text, "jobs_ready"),
		  line_with(text, format("%7d %7d  oldest ", getpid(), oldest->tid)));
	EXPECT_IN(text, " \\x1b]0;x\\x07%s ");
	EXPECT_IN(text, "--> jobs_ready (2 waiters)");
	EXPECT_IN(text, "--> doorbell (130 waiters)");
	EXPECT_IN(text, "and 2 not listed");
	EXPECT_IN(text, "--> accounts+0x4 ");
	EXPECT_IN(text, format("--> %p (1 waiter)", &on_stack));
	EXPECT_IN(text, "--> file+0x10 (1 waiter)");
}

/* The second field has an owner's place and value, but this is no mutex. */
static struct {
	uint32_t word[2];
	pid_t balance;
	uint32_t rest[8];
} lookalike = { .word = { 1 } };

static long wait_while_1(void *word)
{
	return tutex_wait(word, 1, NULL, 0);
}

TEST(once_shows_the_owner_of_a_mutex)
{
	static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
	static struct call calls[2];
	const char *text;

	lookalike.balance = gettid();
	pthread_mutex_lock(&ledger);
	call_start(&calls[0], wait_while_1, &ledger);
	call_start(&calls[1], wait_while_1, &lookalike);
	ASSERT_TRUE(eventually(module_stat(TUTEX_STAT_WAITERS) == 2));

	text = shell(ONCE)->out;
	EXPECT_EQ(1, occurrences(text, "held by"));
	EXPECT_IN(line_with(text, "ledger"), format("held by %7d  top\n", gettid()));
}

extern const char __executable_start[];
static const uint32_t in_a_container = 1;

/* Waits on that word in a copy of this program, whose path only this process can see. */
static long wait_in_container(void *unused)
{
	const char *copy;
	int file;

	must(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(!mount("none", "/mnt", "tmpfs", 0, NULL));
	must(!shell(format("cp /proc/%d/exe /mnt/program", getpid()))->status);
	file = open("/mnt/program", O_RDONLY);
	copy = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
	must(copy != MAP_FAILED);
	return tutex_wait(copy + ((uintptr_t)&in_a_container - (uintptr_t)__executable_start), 1,
			  NULL, 0);
}

static long wait_in_jail(void *unused)
{
	must(!tutex_init() && !chroot("/sys"));
	return tutex_wait(&in_a_container, 1, NULL, 0);
}

/* What top shows while a child is asleep in @wait. */
static const char *seen_beside(long (*wait)(void *))
{
	pid_t child = child_start(wait, NULL);
	const char *text;

	must(eventually(module_stat(TUTEX_STAT_WAITERS) == 1));
	text = shell(ONCE)->out;
	kill(child, SIGKILL);
	child_finish(child);
	return text;
}

TEST(once_names_a_word_in_a_container)
{
	EXPECT_IN(seen_beside(wait_in_container), "--> in_a_container (1 waiter)");
}

TEST(once_names_a_word_after_a_chroot)
{
	EXPECT_IN(seen_beside(wait_in_jail), "--> in_a_container (1 waiter)");
}

/* Keys go down the page in order, and each is indented by its depth. */
TEST(once_draws_the_treap_as_it_is)
{
	const char *snapshot, *drawing;

	for (int i = 1; i < 16; i++)
		waiter_on(&accounts[i * SAME_ROOT], TUTEX_SEMAPHORE, "teller");
	snapshot = text_of_file(SNAPSHOT);
	drawing = line_with(shell(ONCE)->out, "the largest treap has 15 words");

	for (int i = 1; i < 16; i++) {
		const char *key = line_with(snapshot,
					    format("offset=%p", &accounts[i * SAME_ROOT]));
		const char *name = format("accounts+%#x ", i * SAME_ROOT * 4);
		const char *corner = strstr(key, "side=")[5] == 'l' ? ",- " : "`- ";
		long depth = field(key, "depth", 10);

		drawing = line_with(drawing, name);
		EXPECT_EQ(13 + 3 * depth, strstr(drawing, name) - drawing);
		EXPECT_EQ(0, strncmp(drawing + 10 + 3 * depth, depth ? corner : "-> ", 3));
	}
}

static _Noreturn long time_out_for_ever(void *unused)
{
	for (;;) {
		struct timespec deadline = deadline_in(CLOCK_MONOTONIC, 10 * MILLISECOND);

		must(tutex_wait(&doorbell, 0, &deadline, 0) == -ETIMEDOUT);
	}
}

static long timeouts_a_second(void)
{
	const char *line = line_with(shell("tutex top --once --delay 500")->out, "both/s");

	return strtol(line + strlen("both/s"), NULL, 10);
}

TEST(rates_are_of_the_interval)
{
	static struct call ticker;
	long rate;

	EXPECT_EQ(0, timeouts_a_second());
	call_start(&ticker, time_out_for_ever, NULL);
	ASSERT_TRUE(eventually((rate = timeouts_a_second()) > 0));
	EXPECT_LE(rate, 110);
}

#define EXPECT_REFUSAL(line, code, cause)                    \
	do {                                                 \
		const struct outcome *refusal = shell(line); \
		EXPECT_EQ(code, refusal->status);            \
		EXPECT_STREQ("", refusal->out);              \
		EXPECT_IN(refusal->err, cause);              \
	} while (0)

TEST(errors_name_the_cure)
{
	EXPECT_REFUSAL("tutex top", 1, "use --once");
	EXPECT_REFUSAL("tutex top --delay 0", 2, "--delay takes a whole number");
	EXPECT_REFUSAL("setpriv --reuid 65534 " ONCE, 1, "Only root");
	EXPECT_REFUSAL("unshare -m sh -c 'umount /sys/kernel/debug && " ONCE "'", 1,
		       "mount -t debugfs");
	EXPECT_REFUSAL("unshare -m sh -c 'mount -t tmpfs none /dev && unset TUTEX_BACKEND && " ONCE
		       "'",
		       1, "the module is not loaded");
}

/* The terminal */

static const char *tmux(const char *command)
{
	const struct outcome *outcome = shell(format("tmux -S /tmp/top.socket %s", command));

	if (outcome->status)
		printf("# tmux %s: %s", command, outcome->err);
	must(outcome->status == 0);
	return outcome->out;
}

static const char *screen(void)
{
	return tmux("capture-pane -p");
}

#define AWAIT(condition) ASSERT_TRUE(eventually(condition)) TH_LOG("the screen is:\n%s", screen())
#define AWAIT_TEXT(text) AWAIT(strstr(screen(), text))

/* clang-format off */
FIXTURE(terminal) {};
/* clang-format on */

FIXTURE_SETUP(terminal)
{
	tmux("-f /dev/null new-session -d -x 80 -y 24 "
	     "'tutex top --delay 200; echo ended with $?; TERM=dumb tutex top; "
	     "TERM=nonesuch tutex top; exec cat'");
}

FIXTURE_TEARDOWN(terminal)
{
	tmux("kill-server");
}

TEST_F_TIMEOUT(terminal, live, 240)
{
	struct call *waiter;

	AWAIT_TEXT("Nobody waits");
	waiter = waiter_on(&jobs_ready, 0, "worker");
	AWAIT_TEXT("jobs_ready (1 waiter)");

	/* A paused screen still changes views, but shows the past. */
	tmux("send-keys p");
	AWAIT_TEXT("PAUSED");
	ASSERT_EQ(1, tutex_wake(&jobs_ready, 1, 0));
	ASSERT_EQ(0, call_finish(waiter));
	nap(400 * MILLISECOND);
	tmux("send-keys 2");
	AWAIT(!strstr(screen(), "Futex table"));
	EXPECT_IN(screen(), "worker");
	tmux("send-keys p");
	AWAIT_TEXT("Nobody waits");

	for (int i = 0; i < 30; i++)
		waiter_on(&jobs_ready, 0, format("worker-%d", i));
	AWAIT_TEXT("lines 1-18 of 32");
	tmux("send-keys -N 2 Down");
	tmux("send-keys Up");
	AWAIT_TEXT("lines 2-19 of 32");
	tmux("send-keys NPage");
	AWAIT_TEXT("lines 15-32 of 32");
	EXPECT_IN(screen(), "worker-29");

	tmux("resize-window -x 100 -y 50");
	AWAIT(occurrences(screen(), "worker-") == 30);
	tmux("resize-window -x 4 -y 1");
	AWAIT(strstr(screen(), "Wai") && strlen(screen()) <= 5);
	tmux("resize-window -x 30 -y 5");
	AWAIT_TEXT("q quit");
	tmux("send-keys Right Right");
	AWAIT_TEXT("worker-1");
	tmux("resize-window -x 100 -y 24");
	AWAIT_TEXT("waiting now: 30");

	tmux("send-keys q");
	AWAIT_TEXT("the terminal type 'nonesuch' is unknown");
	EXPECT_IN(screen(), "ended with 0");
	EXPECT_IN(screen(), "a 'dumb' terminal cannot move its cursor");
	EXPECT_EQ(NULL, strstr(screen(), "worker"));
}

TEST_HARNESS_MAIN
