// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Strings, for tutex check and tutex lab. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *text(const char *format, ...)
{
	va_list args;
	char *string;
	int length;

	va_start(args, format);
	length = vasprintf(&string, format, args);
	va_end(args);
	return need_memory(length < 0 ? NULL : string);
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

static char *without_windows_marks(char *contents)
{
	const char *from = contents + (strncmp(contents, BYTE_ORDER_MARK, 3) ? 0 : 3);
	char *to = contents;

	for (; *from; from++)
		if (*from != '\r' || from[1] != '\n')
			*to++ = (char)(*from == '\r' ? '\n' : *from);
	*to = 0;
	return contents;
}

/* A file that a person saved, with Unix line ends. NULL with a *@problem, which follows its name. */
char *text_of_source(const char *path, const char **problem)
{
	size_t size;
	char *contents = text_of_file(path, SOURCE_MAX + 1, &size);

	if (!contents)
		*problem = text("cannot be read: %m");
	else if (size > SOURCE_MAX)
		*problem = "is larger than 1 MiB";
	else if (strlen(contents) != size)
		*problem = "is not plain text: if it was saved as UTF-16, save it as UTF-8";
	else
		return without_windows_marks(contents);
	free(contents);
	return NULL;
}

/* Removes each @part from @string itself. */
char *text_without(char *string, const char *part)
{
	for (char *at = string; (at = strstr(at, part));)
		memmove(at, at + strlen(part), strlen(at + strlen(part)) + 1);
	return string;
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
