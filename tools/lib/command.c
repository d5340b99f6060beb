// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <tutex.h>
#include <unistd.h>

#include "command.h"

int command_failure = EXIT_FAILURE;
void (*command_print_failure)(const char *message);

void command_fail(const char *format, ...)
{
	char message[2 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (command_print_failure)
		command_print_failure(message);
	else
		error(0, 0, "%s", message);
	exit(command_failure);
}

void *need_memory(void *memory)
{
	if (memory)
		return memory;
	error(0, 0, "out of memory");
	exit(command_failure);
}

static error_t parse_program(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, "which program?");
	if (key != ARGP_KEY_ARGS)
		return ARGP_ERR_UNKNOWN;

	*(char ***)state->input = &state->argv[state->next];
	return 0;
}

static const struct argp program_argp = {
	.parser = parse_program,
	.args_doc = "[--] PROGRAM [ARGUMENT...]",
};

const struct argp_child command_program_argp[] = { { .argp = &program_argp }, { 0 } };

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
		error(command_failure, 0, "%s", problem);
	return tutex_backend_name();
}

void command_need_module(void)
{
	if (!strcmp(command_backend(), "device"))
		return;
	if (!access(TUTEX_DEVICE_PATH, F_OK))
		error(command_failure, 0,
		      "this needs the module, but TUTEX_BACKEND=linux avoids it");
	error(command_failure, 0,
	      "the module is not loaded: there is no %s\nTry it in a VM: tutex vm -- %s",
	      TUTEX_DEVICE_PATH, program_invocation_name);
}

bool command_is_emulated(void)
{
	const char *value = getenv("TUTEX_EMULATED");

	return value && *value;
}

const char *command_prefix(void)
{
	static char program[PATH_MAX];

	if (!realpath("/proc/self/exe", program))
		error(command_failure, errno, "cannot find my own file through /proc/self/exe");
	return dirname(dirname(program));
}

int command_keep_clear_of_streams(int fd)
{
	int moved;

	if (fd < 0)
		return -1;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return moved;
}

/* How many bytes the UTF-8 character at @text has, or 0 if it is none. Jansson is the judge. */
static size_t character_size(const char *text)
{
	for (size_t size = 1; size <= strnlen(text, 4); size++) {
		json_t *character = json_stringn(text, size);

		if (character) {
			json_decref(character);
			return size;
		}
	}
	return 0;
}

json_t *command_json_text(const char *bytes)
{
	json_t *text = json_string(bytes);
	char *copy;

	if (text)
		return text;

	copy = need_memory(strdup(bytes));
	for (char *at = copy; *at; at += character_size(at) ?: 1) {
		if (!character_size(at))
			*at = '?';
	}
	text = json_string(copy);
	free(copy);
	return need_memory(text);
}

void command_print_json(json_t *json)
{
	if (!json)
		error(command_failure, 0, "cannot build the JSON output");

	/* A failed write is reported when standard output is closed. */
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
	putchar('\n');
	json_decref(json);
}
