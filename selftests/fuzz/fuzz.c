// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The supervisor. It holds no descriptor of the device, so it can unload the module. */
#include <argp.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "fuzz.h"
#include "kselftest.h"

#define LONGEST_ROUND 15 /* seconds */

struct shared_state *state;

static uint64_t seed = 1, seconds = 10;
static bool use_kmemleak, has_takeover;

/* Each leads a process group, which holds whatever it forks. */
static struct process {
	const char *name;
	void (*run)(void);
	uint64_t seed;
	pid_t group;
} processes[] = {
	{ .name = "long_queues", .run = run_long_queues },
	{ .name = "chaos", .run = run_chaos },
	{ .name = "chaos", .run = run_chaos },
	{ .name = "wake_counts", .run = run_wake_counts },
	{ .name = "ping_pong", .run = run_ping_pong },
	{ .name = "locks", .run = run_locks },
	{ .name = "futex_calls", .run = run_futex_calls },
};

static long process_main(void *argument)
{
	const struct process *process = argument;

	must(setpgid(0, 0) == 0);
	/* Chaos sleeps most and covers most code, so it gets the highest priority. */
	must(setpriority(PRIO_PROCESS, 0, process->run == run_chaos ? 0 : 4) == 0);
	seed_thread(process->seed);
	process->run();
	return 0;
}

static void start(struct process *process)
{
	process->seed = any_seed();
	process->group = child_start(process_main, process);
	setpgid(process->group, 0);
}

/* Collect what has ended in the group. True once nothing is left. */
static bool reap(const struct process *process, bool killed, bool *ok)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-process->group, &status, WNOHANG)) > 0) {
		int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

		if (status && !(killed && (signal == SIGKILL || signal == SIGALRM))) {
			ksft_print_msg("%s ended with status %#x\n", process->name, status);
			*ok = false;
		}
	}
	return pid < 0;
}

static bool finish(const struct process *process, bool kill_it)
{
	bool ok = true;

	if (kill_it)
		kill(-process->group, SIGKILL);
	if (eventually(reap(process, kill_it, &ok)))
		return ok;

	ksft_print_msg("%s is stuck\n", process->name);
	kill(-process->group, SIGKILL);
	return false;
}

/* The long queues take a while to fill, so that workload starts first and alone. */
static void start_all(void)
{
	state->stop = false;
	state->queues_filled = false;
	start(&processes[0]);
	while (!state->queues_filled) {
		uint64_t before = state->operations[LONG_QUEUES];

		nap(50 * MILLISECOND);
		must(eventually(state->queues_filled || state->operations[LONG_QUEUES] > before));
	}

	for (size_t i = 1; i < ARRAY_SIZE(processes); i++)
		start(&processes[i]);
}

static struct process *any_victim(void)
{
	for (;;) {
		struct process *process = &PICK(processes);

		if (process->run == run_chaos)
			return process;
	}
}

static void switch_for(int64_t duration)
{
	struct timespec end = deadline_in(CLOCK_MONOTONIC, duration);

	do {
		if (has_takeover)
			takeover_switch(++state->switches % 2);
		nap(below(200 * MILLISECOND) >> below(6));
	} while (!has_passed(CLOCK_MONOTONIC, end));
}

static bool run_workloads(int64_t duration)
{
	struct timespec end;
	bool ok = true;

	start_all();
	end = deadline_in(CLOCK_MONOTONIC, duration);
	while (ok && !has_passed(CLOCK_MONOTONIC, end)) {
		struct process *victim = any_victim();

		switch_for(below(1500 * MILLISECOND));
		ok = finish(victim, true);
		state->kills++;
		start(victim);
	}

	state->stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(processes); i++)
		ok &= finish(&processes[i], false);
	return ok;
}

static uint64_t operations(void)
{
	uint64_t sum = 0;

	for (int i = 0; i < WORKLOADS; i++)
		sum += state->operations[i];
	return sum;
}

/* In every other round the table has four buckets or fewer, so that chains collide. */
static bool run_round(unsigned int round, int64_t duration)
{
	static const char *const tiny[] = { "table_bits=1", "table_bits=0", "table_bits=2" };
	const char *parameters = round % 2 ? tiny[round / 2 % ARRAY_SIZE(tiny)] : "";
	bool ok;

	load_module(parameters);
	has_takeover = takeover_load("enabled=1");
	ok = run_workloads(duration) && tables_are_empty() && quota_is_released();
	ksft_print_msg("woken %" PRIu64 ", moved %" PRIu64 ", timed out %" PRIu64
		       ", interrupted %" PRIu64 ", handed off %" PRIu64 ", retried %" PRIu64 "\n",
		       module_stat(TUTEX_STAT_WOKEN), module_stat(TUTEX_STAT_REQUEUED),
		       module_stat(TUTEX_STAT_TIMEOUTS), module_stat(TUTEX_STAT_INTERRUPTS),
		       module_stat(TUTEX_STAT_SEMA_HANDOFFS), module_stat(TUTEX_STAT_RETRIES));
	if (has_takeover)
		takeover_unload();
	must(unload_module());

	ksft_test_result(ok, "%s: no stuck thread, empty tables, clean rmmod\n",
			 *parameters ? parameters : "default table");
	return ok;
}

static error_t parse_option(int key, char *text, struct argp_state *parser)
{
	if (key == 'k')
		use_kmemleak = true;
	else if (key != 's' && key != 't')
		return ARGP_ERR_UNKNOWN;
	else if (!parse_number(text, key == 's' ? &seed : &seconds))
		argp_error(parser, "'%s' is not a whole number", text);
	else if (seconds < 1 || seconds > 1000000)
		argp_error(parser, "--seconds must be from 1 to 1000000");
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "seed", 's', "N", .doc = "What the threads try (default 1)" },
		{ "seconds", 't', "N", .doc = "For how long (default 10)" },
		{ "kmemleak", 'k', .doc = "End with a scan for leaks; boot with kmemleak=on" },
		{}
	};
	unsigned int rounds;
	bool ok = true;

	argp_parse(&(struct argp){ options, .parser = parse_option }, argc, argv, 0, NULL, NULL);
	rounds = 2 * ((seconds - 1) / (2 * LONGEST_ROUND) + 1);
	ksft_print_header();
	ksft_set_plan(rounds + use_kmemleak);
	ksft_print_msg("seed %" PRIu64 "\n", seed);

	state = shared_memory(sizeof(*state));
	seed_thread(seed);
	chaos_init();
	must(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);

	must(unload_module());
	for (unsigned int round = 0; ok && round < rounds; round++)
		ok = run_round(round, seconds * SECOND / rounds);
	if (ok && use_kmemleak)
		ksft_test_result(nothing_leaked(), "kmemleak finds nothing\n");
	load_module("");

	ksft_print_msg("%" PRIu64 " operations (chaos %" PRIu64 ", long_queues %" PRIu64
		       ", wake_counts %" PRIu64 ", ping_pong %" PRIu64 ", locks %" PRIu64
		       ", futex_calls %" PRIu64 "), %" PRIu64 " kills, %" PRIu64 " switches\n",
		       operations(), state->operations[CHAOS], state->operations[LONG_QUEUES],
		       state->operations[WAKE_COUNTS], state->operations[PING_PONG],
		       state->operations[LOCKS], state->operations[FUTEX_CALLS], state->kills,
		       state->switches);
	ksft_finished();
}
