// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Call sites: the stacks in the store, as they appear in a recording's metadata. */
#include <sys/stat.h>

#include "../lib/store.h"
#include "../lib/text.h"
#include "entities.h"

#define CALLERS 3
#define CONTEXT_LINES 3 /* on each side */

struct named_stack {
	struct map_id id;
	uint32_t site;
};

static json_t *sites;

/* NULL unless it is a text file. */
static const char *source_of(const char *path)
{
	static json_t *sources;
	const char *problem;
	struct stat file;

	sources = sources ?: json_object();
	if (!json_object_get(sources, path) && !stat(path, &file) && S_ISREG(file.st_mode)) {
		char *source = text_of_source(path, &problem);

		json_object_set_new_nocheck(sources, path,
					    source ? json_string_nocheck(source) : json_null());
		free(source);
	}
	return json_string_value(json_object_get(sources, path));
}

static json_t *lines_around(const struct frame *frame)
{
	const char *at = frame->file ? source_of(frame->file) : NULL;
	int first = frame->line > CONTEXT_LINES ? frame->line - CONTEXT_LINES : 1;
	json_t *lines = json_array();

	for (int number = 1; at && *at && number - CONTEXT_LINES <= frame->line; number++) {
		const char *end = strchrnul(at, '\n');

		if (number >= first) {
			char *line = text("%.*s", (int)(end - at), at);

			json_array_append_new(lines, command_json_text(line));
			free(line);
		}
		at = *end ? end + 1 : end;
	}
	if (first + (int)json_array_size(lines) > frame->line && frame->line > 0)
		return json_pack("{si,so}", "first", first, "lines", lines);
	json_decref(lines);
	return NULL;
}

static json_t *describe_frame(const struct frame *frame)
{
	json_t *function = command_json_text(frame->function);

	if (!frame->file)
		return json_pack("{so}", "function", function);
	return json_pack("{so,so,si}", "function", function, "file", command_json_text(frame->file),
			 "line", frame->line);
}

/* Stacks that differ only further out are one site. */
static uint32_t add_site(const struct stack *stack)
{
	static json_t *numbers;
	json_t *site = need_memory(describe_frame(stack->frames)), *callers = json_array();
	uint32_t number;
	char *key;

	for (size_t i = 1; i < stack->shown && i <= CALLERS; i++)
		json_array_append_new(callers, describe_frame(&stack->frames[i]));
	json_object_set_new(site, "callers", callers);

	key = need_memory(json_dumps(site, JSON_COMPACT));
	numbers = numbers ?: json_object();
	number = json_integer_value(json_object_get(numbers, key));
	if (!number) {
		json_object_set_new(site, "source", lines_around(stack->frames));
		json_array_append(list_sites(), site);
		number = json_array_size(sites);
		json_object_set_new(numbers, key, json_integer(number));
	}
	json_decref(site);
	free(key);
	return number;
}

uint32_t site_of(uint32_t stack)
{
	static void *stacks;
	struct named_stack *named;

	if (!reader_record(stack, RECORD_STACK))
		return 0;
	named = map_get(&stacks, (struct map_id){ .offset = stack }, sizeof(*named));
	if (!named->site)
		named->site = add_site(stack_innermost(stack, CALLERS + 2));
	return named->site;
}

json_t *list_sites(void)
{
	if (!sites)
		sites = need_memory(json_array());
	return sites;
}
