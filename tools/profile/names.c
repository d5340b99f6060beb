// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns stored addresses and stacks into text. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/symtab.h"
#include "../lib/text.h"
#include "reader.h"

/* The library's own frames are among this many innermost ones. */
#define LIBRARY_DEPTH 12

/* The cached result for a record: a file's symtab, or a stack's names. */
static void **cache_of(uint32_t number)
{
	static void **cached;

	if (!cached)
		cached = need_memory(calloc(STORE_WORDS + 1, sizeof(*cached)));
	return &cached[number];
}

static const char *path_of(struct location location)
{
	const struct record *file = reader_record(location.file, RECORD_FILE);

	return file && memchr(file->body, 0, file->size) ? (const char *)file->body : NULL;
}

/* @location must have a path. */
static struct symtab *symtab_of(struct location location)
{
	void **symtab = cache_of(location.file);

	if (!*symtab) {
		*symtab = symtab_new();
		symtab_add(*symtab, path_of(location), 0);
	}
	return *symtab;
}

/* A name can hold any bytes. They must not control a terminal, nor split a folded stack. */
static char *sanitize(char *name)
{
	for (char *at = name; *at; at++) {
		if (iscntrl((unsigned char)*at) || *at == ';')
			*at = '?';
	}
	return name;
}

static char *address_name(struct location location)
{
	const char *path = path_of(location);

	return text("%s%s0x%" PRIx64, path ? basename(path) : "", path ? "+" : "",
		    location.address);
}

char *lock_name(struct location lock)
{
	char *name = path_of(lock) ? symtab_name(symtab_of(lock), lock.address) : NULL;

	if (!lock.file && !lock.address)
		return text("(others)");
	return sanitize(name ?: address_name(lock));
}

/* Stacks */

static void push_frame(void *to, const char *function, const char *line)
{
	struct stack *stack = to;

	stack->frames =
		need_memory(reallocarray(stack->frames, stack->depth + 1, sizeof(struct frame)));
	stack->frames[stack->depth++] = (struct frame){
		sanitize(text("%s", function)),
		line ? sanitize(text("%s", basename(line))) : NULL,
	};
}

static void push_location(struct stack *stack, struct location location)
{
	const char *path = path_of(location);
	char *name;

	if (path && !stack->depth && starts_with(basename(path), "libtutex"))
		return;
	if (path && symtab_calls(symtab_of(location), location.address, push_frame, stack))
		return;

	name = address_name(location);
	push_frame(stack, name, NULL);
	free(name);
}

/* The standard libraries of C++ and Rust have frames between a program and its locks. */
static bool is_standard(const char *function)
{
	static const char *const starts[] = { "std::", "<std::", "core::", "__gthread_",
					      "__glibcxx_" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (starts_with(function, starts[i]))
			return true;
	}
	return false;
}

/* libtutex's frames may also be in the program's own file: inlined, or linked statically. */
static void drop_library(struct stack *stack)
{
	size_t first = 0;

	for (size_t i = 0; i + 1 < stack->depth && i < LIBRARY_DEPTH; i++) {
		const char *function = stack->frames[i].function;

		if (starts_with(function, "tutex_worker_run_fiber"))
			break;
		if (starts_with(function, "tutex_"))
			first = i + 1;
	}
	while (first + 1 < stack->depth && is_standard(stack->frames[first].function))
		first++;

	for (size_t i = 0; i < first; i++) {
		free(stack->frames[i].function);
		free(stack->frames[i].line);
	}
	stack->depth -= first;
	memmove(stack->frames, stack->frames + first, stack->depth * sizeof(struct frame));
}

const struct stack *stack_named(uint32_t number)
{
	const struct record *record = reader_record(number, RECORD_STACK);
	void **cached = cache_of(record ? number : 0);
	struct stack *stack = *cached;

	if (stack)
		return stack;

	*cached = stack = need_memory(calloc(1, sizeof(*stack)));
	for (size_t i = 0; record && i < record->size / sizeof(struct location); i++)
		push_location(stack, ((const struct location *)record->body)[i]);
	if (!stack->depth)
		push_frame(stack, "(no stack)", NULL);
	drop_library(stack);
	return stack;
}

void stack_print(FILE *out, const struct stack *stack, size_t depth, int indent)
{
	for (size_t i = 0; i < depth && i < stack->depth; i++) {
		const struct frame *frame = &stack->frames[i];

		fprintf(out, "%*s%s%s%s\n", indent, "", frame->function, frame->line ? " " : "",
			frame->line ?: "");
		if (!strcmp(frame->function, "main"))
			break;
	}
}
