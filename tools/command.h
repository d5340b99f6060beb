/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a subcommand of tutex is, and the few things that they all need. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <argp.h>
#include <jansson.h>
#include <signal.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status for a wrong command line. argp_error() uses it too. */
#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary; /* one line of "tutex --help" */
	/* As main(). argv[0] is "tutex NAME", which also starts the messages of error(). */
	int (*run)(int argc, char **argv);
	struct command *next;
};

/* Write this once in a subcommand's file. Nothing else has to know of it. */
#define DEFINE_COMMAND(name, function, summary)                                    \
	static void __attribute__((constructor)) add_##function(void)              \
	{                                                                          \
		static struct command command = { name, summary, function, NULL }; \
		command_add(&command);                                             \
	}

void command_add(struct command *command);

/* The value of a numeric option, or a usage error that names @option and its range. */
long command_number(const struct argp_state *state, const char *option, const char *text, long min,
		    long max);

/* Choose the library's backend and return its name, or exit with the problem and its cure. */
const char *command_backend(void);

/* The same for a subcommand that has nothing to show without the module. */
void command_need_module(void);

/* The folder that holds bin/tutex: the build folder, or where it was installed. */
const char *command_prefix(void);

/*
 * Block SIGCHLD and the signals that would end us, to be taken by sigtimedwait(). Those that
 * we inherited as ignored stay so. Sets *@awaited to them, and *@before to the earlier mask.
 */
void command_hold_signals(sigset_t *awaited, sigset_t *before);

/* Print @json on standard output, and free it. */
void command_print_json(json_t *json);

#endif /* TOOLS_COMMAND_H */
