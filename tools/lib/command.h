/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How a subcommand is defined, and the helpers that all subcommands use. */
#ifndef TOOLS_LIB_COMMAND_H
#define TOOLS_LIB_COMMAND_H

#include <argp.h>
#include <jansson.h>
#include <stdbool.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status for a wrong command line. argp_error() uses it too. */
#define EXIT_USAGE 2

/* As with env(1) and timeout(1): tutex itself failed, not the program that it was to run. */
#define EXIT_OURS 125

struct command {
	const char *name;
	const char *summary; /* one line of "tutex --help" */
	/* As main(). argv[0] is "tutex NAME", which also starts the messages of error(). */
	int (*run)(int argc, char **argv);
	struct command *next;
};

/* Write this once in a subcommand's file. It registers the subcommand before main() runs. */
#define DEFINE_COMMAND(name, function, summary)                                    \
	static void __attribute__((constructor)) add_##function(void)              \
	{                                                                          \
		static struct command command = { name, summary, function, NULL }; \
		command_add(&command);                                             \
	}

void command_add(struct command *command);

/* The status with which the functions here exit. A subcommand may change it from EXIT_FAILURE. */
extern int command_failure;

/* Print a message about a failure of the system, and exit with command_failure. */
_Noreturn void command_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* If set, command_fail() calls this to print its message. */
extern void (*command_print_failure)(const char *message);

/* Returns @memory, or exits if that is NULL. */
void *need_memory(void *memory) __attribute__((returns_nonnull));

/*
 * A child parser for a command line that ends in a program and its arguments. Parse with
 * ARGP_IN_ORDER. On ARGP_KEY_INIT, point child_inputs[0] at the char ** that receives them.
 */
extern const struct argp_child command_program_argp[];

/* The value of a numeric option, or a usage error that names @option and its range. */
long command_number(const struct argp_state *state, const char *option, const char *text, long min,
		    long max);

/* Choose the library's backend and return its name, or exit and say how to fix the problem. */
const char *command_backend(void);

/* Exit with an explanation unless the backend is the module. */
void command_need_module(void);

/* Does scripts/vm say that the CPU is emulated? */
bool command_is_emulated(void);

/* The folder that holds bin/tutex: the build folder, or where it was installed. */
const char *command_prefix(void);

/*
 * If a standard stream is closed, a new descriptor takes its number and receives its output. This
 * moves @fd to a higher number, close-on-exec. If @fd is -1, it returns -1 and keeps errno.
 */
int command_keep_clear_of_streams(int fd);

/* A JSON string from arbitrary bytes. A byte that is not valid UTF-8 becomes '?'. */
json_t *command_json_text(const char *bytes);

/* Print @json on standard output, and free it. */
void command_print_json(json_t *json);

#endif /* TOOLS_LIB_COMMAND_H */
