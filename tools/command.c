// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <tutex.h>
#include <unistd.h>

#include "command.h"

long command_number(const struct argp_state *state, const char *option, const char *text, long min,
		    long max)
{
	char *end;
	long value;

	errno = 0;
	value = strtol(text, &end, 10);
	if (errno || end == text || *end || value < min || value > max)
		argp_error(state, "%s takes a whole number from %ld to %ld, not '%s'", option, min,
			   max, text);
	return value;
}

const char *command_backend(void)
{
	const char *problem = tutex_init();

	if (problem)
		error(EXIT_FAILURE, 0, "%s", problem);
	return tutex_backend_name();
}

void command_need_module(void)
{
	if (!strcmp(command_backend(), "device"))
		return;
	if (!access(TUTEX_DEVICE_PATH, F_OK))
		error(EXIT_FAILURE, 0, "this needs the module, but TUTEX_BACKEND=linux avoids it");
	error(EXIT_FAILURE, 0,
	      "the module is not loaded: there is no %s\nTry it in a VM: tutex vm -- %s",
	      TUTEX_DEVICE_PATH, program_invocation_name);
}

const char *command_prefix(void)
{
	static char program[PATH_MAX];

	if (!realpath("/proc/self/exe", program))
		error(EXIT_FAILURE, errno, "cannot find my own file through /proc/self/exe");
	return dirname(dirname(program));
}

void command_hold_signals(sigset_t *awaited, sigset_t *before)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(awaited);
	sigaddset(awaited, SIGCHLD);
	for (size_t i = 0; i < sizeof(endings) / sizeof(endings[0]); i++) {
		struct sigaction action;

		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(awaited, endings[i]);
	}
	sigprocmask(SIG_BLOCK, awaited, before);
}

void command_print_json(json_t *json)
{
	if (!json)
		error(EXIT_FAILURE, 0, "cannot build the JSON output");

	/* A failed write is reported when standard output is closed. */
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
	putchar('\n');
	json_decref(json);
}
