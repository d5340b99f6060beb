// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex profile: where a program waited, and for which critical sections. */
#include "../../userlib/backend/clock.h"
#include "../lib/output.h"
#include "../lib/child.h"
#include "reader.h"

/* The outputs are the folded stacks of each enum role, and then the top lists. */
#define LISTS ROLES
#define OUTPUTS (ROLES + 1)

struct options {
	const char *paths[OUTPUTS];
	long period_us, top, depth;
	char **program;
};

enum {
	OPTION_BLOCKED = 256,
	OPTION_UNLOCKS,
	OPTION_HOLDS,
	OPTION_PERIOD,
	OPTION_TOP,
	OPTION_DEPTH
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->program;
		return 0;
	case 'o':
		options->paths[LISTS] = arg;
		return 0;
	case OPTION_BLOCKED:
		options->paths[ROLE_BLOCKED] = arg;
		return 0;
	case OPTION_UNLOCKS:
		options->paths[ROLE_BLAMED] = arg;
		return 0;
	case OPTION_HOLDS:
		options->paths[ROLE_HELD] = arg;
		return 0;
	case OPTION_PERIOD:
		options->period_us = command_number(state, "--period", arg, 0, 10000);
		return 0;
	case OPTION_TOP:
		options->top = command_number(state, "--top", arg, 1, STORE_RECORDS);
		return 0;
	case OPTION_DEPTH:
		options->depth = command_number(state, "--depth", arg, 1, 1000);
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static void print_report(FILE *out, const struct profile_store *store,
			 const struct options *options, uint64_t end_ns)
{
	fprintf(out, "tutex profile: %s backend%s, ", command_backend(),
		command_is_emulated() ? " on an emulated CPU" : "");
	if (options->period_us)
		fprintf(out, "uncontended holds sampled every %ld us\n", options->period_us);
	else
		fputs("every hold timed\n", out);

	if (store->saw_a_lock) {
		tables_print_top(out, options->top, options->depth, end_ns);
		if (store->limits)
			fputc('\n', out);
	}
	reader_print_limits(out, "tutex profile");
}

static void write_outputs(struct output outputs[OUTPUTS], const struct profile_store *store,
			  const struct options *options)
{
	uint64_t end_ns = tutex_now_ns();

	/* All of them first, since two may be one file. */
	for (int i = 0; i < OUTPUTS; i++)
		output_empty(&outputs[i]);

	for (int i = 0; i < OUTPUTS; i++) {
		if (i == LISTS)
			print_report(outputs[i].file, store, options, end_ns);
		else if (options->paths[i])
			tables_print_folded(outputs[i].file, i, options->depth);
		output_close(&outputs[i]);
	}
}

static int profile_main(int argc, char **argv)
{
	static const struct argp_option known[] = {
		{ "output", 'o', "FILE",
		  .doc = "Write the top lists there, not on standard error" },
		{ "blocked", OPTION_BLOCKED, "FILE", .doc = "Write folded stacks of the waits" },
		{ "unlocks", OPTION_UNLOCKS, "FILE",
		  .doc = "Write folded stacks of the sections that made others wait" },
		{ "holds", OPTION_HOLDS, "FILE",
		  .doc = "Write folded stacks of the time that locks were held" },
		{ "period", OPTION_PERIOD, "MICROSECONDS",
		  .doc = "Time one uncontended hold in this long at each place (default: 50; 0 times all)" },
		{ "top", OPTION_TOP, "N", .doc = "Rows in each list (default: 10)" },
		{ "depth", OPTION_DEPTH, "N",
		  .doc = "Frames by which sites and heap locks are told apart (default: 1)" },
		{ 0 },
	};
	static const struct argp argp = {
		.options = known,
		.parser = parse_option,
		.children = command_program_argp,
		.doc = "Show where a program and its children waited, and who made them wait.\v"
		       "The exit status is the program's, or 125 if a file cannot be written.",
	};
	struct options options = { .period_us = 50, .top = 10, .depth = 1 };
	struct output outputs[OUTPUTS];
	struct profile_store *store;
	int status;

	command_failure = EXIT_OURS;
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
	store = reader_open(PROFILE_VARIABLE);
	store->period_ns = options.period_us * 1000;
	store->wants_holds = !!options.paths[ROLE_HELD];
	for (int i = 0; i < OUTPUTS; i++)
		outputs[i] = output_open(options.paths[i]);

	status = child_run_foreground(options.program);
	if (reader_never_ran(status)) {
		for (int i = 0; i < OUTPUTS; i++)
			output_abandon(&outputs[i]);
	} else {
		write_outputs(outputs, store, &options);
	}
	child_exit_as(status);
}

DEFINE_COMMAND("profile", profile_main, "Show where a program waits, and who makes it wait")
