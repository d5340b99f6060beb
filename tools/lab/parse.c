// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Splits C source into its top-level items. It reads only tokens and brackets, and expands no
 * macro. Any text is accepted: it is the compiler that reports errors.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lab.h"

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* A token is a comment, a literal, a word, or any other single character. */
const char *token_end(const char *at)
{
	const char *end = at + 1;

	if (*at == '/' && *end == '/')
		return strchrnul(at, '\n');
	if (*at == '/' && *end == '*') {
		end = strstr(end + 1, "*/");
		return end ? end + 2 : strchr(at, 0);
	}
	if (*at == '"' || *at == '\'') {
		while (*end && *end != *at && *end != '\n')
			end += *end == '\\' && end[1] ? 2 : 1;
		return end + (*end == *at);
	}
	while (is_word(*at) && is_word(*end))
		end++;
	return end + (*at == '\\' && *end == '\n');
}

/* Skips white space and complete comments. In a directive, it stops at the end of the line. */
static const char *skip_space(const char *at, bool directive)
{
	while ((isspace((unsigned char)*at) && !(directive && *at == '\n')) ||
	       starts_with(at, "\\\n") || starts_with(at, "//") ||
	       (starts_with(at, "/*") && strstr(at + 2, "*/")))
		at = token_end(at);
	return at;
}

static char *token_text(const char *at)
{
	return *at ? need_memory(strndup(at, token_end(at) - at)) : "";
}

static void parse_directive(struct item *item)
{
	const char *word = skip_space(item->start + 1, true), *at = word;

	for (item->end = at; *at && *at != '\n'; at = skip_space(item->end, true))
		item->end = token_end(at);

	item->kind = ITEM_DIRECTIVE;
	item->name = token_text(word);
	if (!strcmp(item->name, "define")) {
		item->kind = ITEM_DATA;
		item->name = token_text(skip_space(token_end(word), true));
	} else if (!strcmp(item->name, "include")) {
		const char *path = skip_space(token_end(word), true);

		item->kind = ITEM_INCLUDE;
		item->name = need_memory(strndup(path, path < item->end ? item->end - path : 0));
	}
}

/* Its name is the last word outside brackets and before the parameters or the initial value. */
static void parse_declaration(struct item *item)
{
	const char *name = "", *previous = NULL;
	bool named = false;
	int depth = 0;

	item->kind = ITEM_DATA;
	for (const char *at = item->start; *at && (depth > 0 || *at != '#');
	     previous = at, at = skip_space(item->end, false)) {
		item->end = token_end(at);
		if (!depth && !named) {
			/* Words such as __attribute__ are not names. */
			if (is_word(*at) && !starts_with(at, "__"))
				name = at;
			if (*at == '(' && previous == name)
				item->kind = ITEM_PROTOTYPE;
			named = *at == '=' || item->kind == ITEM_PROTOTYPE;
		}
		if (!depth && *at == '{' && item->kind == ITEM_PROTOTYPE) {
			item->kind = ITEM_FUNCTION;
			item->body = at;
		}
		depth += !!strchr("({[", *at) - !!strchr(")}]", *at);
		if (depth <= 0 && *at == (item->body ? '}' : ';'))
			break;
	}
	item->name = token_text(name);
}

/* FNV-1a of the tokens, so that comments and layout do not count. Tables store these values. */
static const char *hash_tokens(const struct item *item)
{
	uint32_t hash = 2166136261U;

	for (const char *at = item->start; at < item->end; at = skip_space(at, false)) {
		for (const char *end = token_end(at); at < end; at++)
			hash = (hash ^ (unsigned char)*at) * 16777619U;
		hash *= 16777619U;
	}
	return text("%08x", hash);
}

/* Returns a list, in the order of @source, that points into @source. */
struct item *parse_items(const char *source)
{
	struct item *first = NULL, **link = &first;
	const char *counted = source;
	int line = 1;

	for (const char *at = skip_space(source, false); *at;) {
		struct item *item = need_memory(calloc(1, sizeof(*item)));

		for (; counted < at; counted++)
			line += *counted == '\n';
		item->start = at;
		item->line = line;
		if (*at == '#')
			parse_directive(item);
		else
			parse_declaration(item);
		item->hash = hash_tokens(item);

		*link = item;
		link = &item->next;
		at = skip_space(item->end, false);
	}
	return first;
}

struct item *item_find(struct item *items, enum item_kind kind, const char *name)
{
	while (items && (items->kind != kind || strcmp(items->name, name) != 0))
		items = items->next;
	return items;
}
