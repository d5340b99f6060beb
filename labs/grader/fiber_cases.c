// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* With one worker, fibers run in an order that never varies. Each notes its steps as letters. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tutex.h>
#include <unistd.h>

#include "../../userlib/backend/deadline.h"
#include "../../userlib/fiber/runtime.h"

/* For a case that sleeps for ever. One that loops meets the limit on CPU time. */
#define PATIENCE_SECONDS 20
#define REMARKS_MAX 2000
#define ROUNDS 1000

static char steps[32];
static tutex_sema_t gate, other_gate;
static tutex_mutex_t mutex;

static void step(char letter)
{
	if (strlen(steps) < sizeof(steps) - 1)
		steps[strlen(steps)] = letter;
}

static void expect(bool holds, const char *words)
{
	if (holds)
		return;
	dprintf(STDOUT_FILENO, "%s\n", words);
	_exit(EXIT_FAILURE);
}

static void expect_steps(const char *wanted)
{
	char words[128];

	snprintf(words, sizeof(words), "The steps should come in the order %s, but came as %s.",
		 wanted, steps);
	expect(!strcmp(steps, wanted), words);
}

static void spawn(void *(*function)(void *name), const char *name)
{
	expect(!tutex_fiber_spawn(NULL, name, function, (void *)name), "No room for a fiber.");
}

/* The fibers */

static void *runner(void *name)
{
	step(*(char *)name);
	return NULL;
}

static void *yielder(void *name)
{
	for (int i = 0; i < 3; i++) {
		runner(name);
		tutex_fiber_yield();
	}
	return NULL;
}

static void *waiter(void *name)
{
	tutex_sema_acquire(&gate);
	return runner(name);
}

/* The last to be spawned runs once those before it have parked. */
static void *releaser(void *name)
{
	tutex_sema_release(&gate);
	return runner(name);
}

static void *late_releaser(void *name)
{
	spawn(runner, "Q");
	return releaser(name);
}

static void *double_releaser(void *name)
{
	tutex_sema_release(&gate);
	return releaser(name);
}

static void *hander(void *name)
{
	tutex_sema_release(&gate);
	tutex_sema_handoff(&gate);
	return runner(name);
}

static void *timed_waiter(void *name)
{
	struct timespec deadline = tutex_deadline_in(3600ULL * NS_PER_SEC);

	expect(!tutex_sema_timedacquire(&gate, &deadline, 0), "A timed wait missed its release.");
	expect(!tutex_timers_armed(), "A fiber that was woken in time left its timer armed.");
	return runner(name);
}

static void *watchful_releaser(void *name)
{
	expect(tutex_timers_armed(), "A fiber parked with a deadline, but armed no timer.");
	return releaser(name);
}

static void *locker(void *name)
{
	for (int i = 0; i < ROUNDS; i++) {
		tutex_mutex_lock(&mutex);
		tutex_fiber_yield();
		tutex_mutex_unlock(&mutex);
	}
	return runner(name);
}

/* The cases. Each starts in a fiber, so that nothing runs until it has returned. */

static void *yields(void *unused)
{
	spawn(yielder, "A");
	spawn(yielder, "B");
	spawn(yielder, "C");
	return NULL;
}

static void *yields_alone(void *unused)
{
	return yielder("A");
}

static void *parks(void *unused)
{
	spawn(waiter, "W");
	spawn(runner, "A");
	spawn(releaser, "R");
	return NULL;
}

static void *runs_next(void *unused)
{
	spawn(waiter, "W");
	spawn(late_releaser, "R");
	return NULL;
}

static void *wakes_two(void *unused)
{
	spawn(waiter, "V");
	spawn(waiter, "W");
	spawn(double_releaser, "R");
	return NULL;
}

static void *hands_off(void *unused)
{
	spawn(waiter, "V");
	spawn(waiter, "W");
	spawn(hander, "R");
	return NULL;
}

static void *keeps_time(void *unused)
{
	spawn(timed_waiter, "W");
	spawn(watchful_releaser, "R");
	return NULL;
}

static void *contends(void *unused)
{
	for (int i = 0; i < 3; i++)
		spawn(locker, "L");
	return NULL;
}

static void *signaller(void *unused)
{
	tutex_sema_release(&other_gate);
	return NULL;
}

static void *hears_a_thread(void *unused)
{
	spawn(waiter, "W");
	spawn(signaller, "S");
	return NULL;
}

static const struct fiber_case {
	const char *name;
	void *(*first)(void *unused);
	const char *steps;
} cases[] = {
	{ "yields", yields, "ABCABCABC" },
	{ "yields_alone", yields_alone, "AAA" },
	{ "parks", parks, "ARW" },
	{ "runs_next", runs_next, "RWQ" },
	{ "wakes_two", wakes_two, "RVW" },
	{ "hands_off", hands_off, "RWV" },
	{ "keeps_time", keeps_time, "RW" },
	{ "contends", contends, "LLL" },
	{ "hears_a_thread", hears_a_thread, "W" },
};

static void __attribute__((noreturn)) run(const struct fiber_case *which)
{
	alarm(PATIENCE_SECONDS);
	expect(!tutex_fiber_start_workers(1, 0), "The worker did not start.");
	spawn(which->first, "first");
	if (which->first == hears_a_thread) {
		tutex_sema_acquire(&other_gate);
		tutex_sema_release(&gate);
	}
	tutex_fiber_stop_workers();
	expect_steps(which->steps);
	_exit(EXIT_SUCCESS);
}

static void tell_ending(int signal_number)
{
	if (signal_number == SIGALRM)
		puts("# It hung: some fiber parked and was never made runnable.");
	else if (signal_number == SIGKILL || signal_number == SIGXCPU)
		puts("# It used up its CPU time: there is an endless loop.");
	else if (signal_number != SIGABRT)
		printf("# It crashed: %s.\n", strsignal(signal_number));
}

/* In a child, whose output becomes remarks. */
static void try_case(const struct fiber_case *which)
{
	char remarks[REMARKS_MAX + 1] = "";
	FILE *output = tmpfile();
	int status = 0;

	fflush(stdout);
	if (!output)
		exit(EXIT_FAILURE);
	if (!fork()) {
		dup2(fileno(output), STDOUT_FILENO);
		dup2(fileno(output), STDERR_FILENO);
		run(which);
	}
	if (wait(&status) < 0 || pread(fileno(output), remarks, REMARKS_MAX, 0) < 0)
		exit(EXIT_FAILURE);
	fclose(output);

	for (char *line = strtok(remarks, "\n"); line; line = strtok(NULL, "\n"))
		printf("# %s\n", line);
	if (WIFSIGNALED(status))
		tell_ending(WTERMSIG(status));
	printf("%s %s\n", status ? "not ok" : "ok", which->name);
}

int main(void)
{
	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
		try_case(&cases[i]);
	return EXIT_SUCCESS;
}
