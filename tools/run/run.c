// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex run: run an unmodified program with its futexes and locks on tutex. */
#include <stdlib.h>

#include "../lib/command.h"
#include "run.h"

struct options {
	const char *lock;
	bool summary;
	bool own_files;
	char **program;
};

enum {
	OPTION_LOCK = 256,
	OPTION_SUMMARY,
	OPTION_OWN_FILES
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->program;
		return 0;
	case OPTION_LOCK:
		if (rung_named(arg) == RUNG_UNKNOWN)
			argp_error(state, "--lock takes spin, futex, hybrid or mutex, not '%s'",
				   arg);
		options->lock = arg;
		return 0;
	case OPTION_SUMMARY:
		options->summary = true;
		return 0;
	case OPTION_OWN_FILES:
		options->own_files = true;
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static int run_main(int argc, char **argv)
{
	static const struct argp_option known[] = {
		{ "lock", OPTION_LOCK, "RUNG",
		  .doc = "The lock under every pthread mutex: spin, futex, hybrid or mutex (the default)" },
		{ "summary", OPTION_SUMMARY,
		  .doc = "At the end, print what went to the module and what went to Linux" },
		{ "own-files", OPTION_OWN_FILES,
		  .doc = "Promise that only programs under 'tutex run' use the locks in shared files, so that tutex can take those too" },
		{ 0 },
	};
	static const struct argp argp = {
		.options = known,
		.parser = parse_option,
		.children = command_program_argp,
		.doc = "Run a program and its children with their futexes and locks on tutex.\v"
		       "The exit status is the program's; 126 if it cannot run on tutex, 127 if not found.",
	};
	struct options options = { .lock = "mutex" };
	const struct tally *tally;
	const char *backend;
	int status;

	command_failure = EXIT_CANNOT_RUN;
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
	backend = command_backend();
	run_add_preload(options.program[0]);

	/* All descendants must use the same backend, even if the module is loaded or removed. */
	child_setenv("TUTEX_BACKEND", backend);
	child_setenv(ENV_LOCK, options.lock);
	if (options.own_files)
		child_setenv(ENV_OWN_FILES, "1");
	if (!options.summary)
		return child_exec(options.program);

	tally = run_share_counters();
	status = child_run_foreground(options.program);
	run_print_summary(tally, backend, options.lock);
	child_exit_as(status);
}

DEFINE_COMMAND("run", run_main, "Run an unmodified program with its locks on tutex")
