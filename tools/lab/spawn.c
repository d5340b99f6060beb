// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Building a command line, and running it. */
#include <stdlib.h>

#include "lab.h"

json_t *command_push(json_t *command, const char *const words[])
{
	/* A path need not be UTF-8. */
	for (; *words; words++)
		json_array_append_new(command, json_string_nocheck(*words));
	return command;
}

/* Run @command with its output in the file @output. Returns its status as a shell would. */
int spawn(const json_t *command, const char *output, bool errors_too)
{
	const char **argv = need_memory(calloc(json_array_size(command) + 1, sizeof(*argv)));
	int status;

	for (size_t i = 0; i < json_array_size(command); i++)
		argv[i] = json_string_value(json_array_get(command, i));

	/* What shows its errors to the user may also ask a question, and keeps the terminal. */
	status = child_run(argv,
			   (struct child_options){ .output = output, .detached = errors_too });
	free(argv);
	return status;
}
