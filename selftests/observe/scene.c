// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "scene.h"

struct waiter {
	struct call call;
	uint32_t *word;
	unsigned int flags;
	const char *name;
};

static long wait_as_named(void *argument)
{
	const struct waiter *waiter = argument;

	must(prctl(PR_SET_NAME, waiter->name) == 0);
	if (waiter->flags & TUTEX_SEMAPHORE)
		return tutex_semacquire(waiter->word, NULL, waiter->flags & ~TUTEX_SEMAPHORE);
	return tutex_wait(waiter->word, 0, NULL, waiter->flags);
}

struct call *waiter_on(uint32_t *word, unsigned int flags, const char *name)
{
	struct waiter *waiter = malloc(sizeof(*waiter));
	int before = module_waiters(word, flags & ~TUTEX_LIFO);

	must(waiter);
	*waiter = (struct waiter){ .word = word, .flags = flags, .name = name };
	call_start(&waiter->call, wait_as_named, waiter);
	must(await_waiters(word, flags & ~TUTEX_LIFO, before + 1));
	return &waiter->call;
}

int watch_on(const uint32_t *word)
{
	int watch = tutex_watch_open();

	must(watch >= 0 && tutex_watch_arm(watch, word, 0, 0) == 0);
	return watch;
}

char *text_of_file(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size = 0;

	must(file && getdelim(&text, &size, '\0', file) > 0 && feof(file));
	fclose(file);
	return text;
}

char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	must(vasprintf(&text, pattern, arguments) >= 0);
	va_end(arguments);
	return text;
}

int occurrences(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static const char *find(const char *text, const char *part)
{
	const char *found = strstr(text, part);

	if (!found)
		printf("# '%s' is not in: %.2000s\n", part, text);
	must(found);
	return found;
}

uint64_t field(const char *text, const char *name, int base)
{
	char label[32];
	int length = snprintf(label, sizeof(label), " %s=", name);

	return strtoull(find(text, label) + length, NULL, base);
}

const char *line_with(const char *text, const char *part)
{
	const char *line = find(text, part);

	while (line > text && line[-1] != '\n')
		line--;
	return line;
}
