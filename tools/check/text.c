// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

char *text(const char *format, ...)
{
	va_list args;
	char *string;
	int length;

	va_start(args, format);
	length = vasprintf(&string, format, args);
	va_end(args);
	if (length < 0) {
		error(0, errno, "cannot format a message");
		exit(EXIT_UNCHECKED);
	}
	return string;
}

/* Up to @limit bytes of a file, with a 0 after them. NULL, with errno set, on failure. */
char *text_of_file(const char *path, size_t limit, size_t *size)
{
	FILE *file = fopen(path, "re");
	char *contents = file ? calloc(1, limit + 1) : NULL;
	size_t got = contents ? fread(contents, 1, limit, file) : 0;

	if (contents && ferror(file)) {
		free(contents);
		contents = NULL;
	}
	if (file)
		fclose(file);
	if (size)
		*size = got;
	return contents;
}

char *text_of_count(unsigned int count, const char *noun)
{
	return text("%u %s%s", count, noun, count == 1 ? "" : "s");
}

/* "A", "A and B", "A, B and C" */
char *text_of_threads(unsigned int set)
{
	char *names = "";

	for (unsigned int thread = 0; thread < THREADS_MAX; thread++) {
		const char *joint = set >> (thread + 1) ? ", " : " and ";

		if (set >> thread & 1)
			names = text("%s%s%c", names, *names ? joint : "", thread_name(thread));
	}
	return *names ? names : "nobody";
}

/* JSON must be UTF-8. File names, sources and a compiler's messages need not be. */
json_t *text_to_json(const char *string)
{
	json_t *json = json_string(string);
	char *ascii;

	if (json || !string)
		return json ?: json_null();

	ascii = text("%s", string);
	for (char *c = ascii; *c; c++)
		if (*c & 0x80)
			*c = '?';
	json = json_string(ascii);
	free(ascii);
	return json;
}
