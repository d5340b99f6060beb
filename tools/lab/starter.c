// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A starter is a real source file, with function bodies removed or a bug inserted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lab.h"

#define STUB                                                        \
	"\t/* Your code goes here, in place of the next line. */\n" \
	"\t%s(\"%s() " NOT_WRITTEN "\");\n"

static char *replace(const char *source, const char *from, const char *to, const char *with)
{
	return text("%.*s%s%s", (int)(from - source), source, with, to);
}

static char *cut(const char *path, const char *source, const char *name)
{
	const struct item *function = item_find(parse_items(source), ITEM_FUNCTION, name);
	bool user_space = starts_with(path, "userlib/");

	if (!function)
		error(EXIT_UNGRADED, 0, "the course is out of date: %s has no %s()", path, name);
	return replace(source, function->body, function->end,
		       text("{\n" STUB "}", user_space ? "tutex_die" : "panic", name));
}

static char *insert_bug(const char *path, const char *source, const char *right, const char *wrong)
{
	const char *at = strstr(source, right);

	if (!at || strstr(at + 1, right))
		error(EXIT_UNGRADED, 0, "the course is out of date: %s must have '%s' just once",
		      path, right);
	return replace(source, at, at + strlen(right), wrong);
}

const char *starter_name(const json_t *file)
{
	return basename(field(file, "source"));
}

char *starter_text(const json_t *file)
{
	const char *path = field(file, "source");
	char *source = file_read(course_path(path));
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(file, "cut"), i, each)
		source = cut(path, source, json_string_value(each));
	json_array_foreach(json_object_get(file, "plant"), i, each)
		source = insert_bug(path, source, field(each, "right"), field(each, "wrong"));
	return source;
}

/* Never replaces an existing file, not even a dangling link. */
static void write_if_missing(const char *folder, const char *name, const char *contents)
{
	const char *path = text("%s/%s", folder, name);
	FILE *file = fopen(path, "wxe");

	if (!file && errno == EEXIST) {
		printf("  kept   %s\n", path);
		return;
	}
	if (!file || fputs(contents, file) < 0 || fclose(file)) {
		int cause = errno;

		/* The next start would keep a partly written file. */
		if (file)
			unlink(path);
		error(EXIT_UNGRADED, cause, "cannot write %s", path);
	}
	printf("  wrote  %s\n", path);
}

/* Writes the files that @folder lacks. */
void starter_write(const struct lab *lab, const char *folder, bool solved)
{
	json_t *each;
	size_t i;

	folder_make(folder);
	write_if_missing(folder, NAME_FILE, text("%s\nformat %d\n", lab->name, FORMAT));
	write_if_missing(folder, "README.md", file_read(text("%s/README.md", lab->folder)));
	write_if_missing(folder, "HINTS.md", file_read(text("%s/HINTS.md", lab->folder)));
	json_array_foreach(lab->files, i, each)
		write_if_missing(folder, starter_name(each),
				 solved ? file_read(course_path(field(each, "source"))) :
					  starter_text(each));

	json_array_foreach(lab->reading, i, each) {
		const char *path = json_string_value(each);

		folder_make(text("%s/given", folder));
		write_if_missing(folder, text("given/%s", basename(path)),
				 file_read(course_path(path)));
	}
}
