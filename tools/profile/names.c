// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From a ledger's places and stacks to text. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/symtab.h"
#include "../lib/text.h"
#include "reader.h"

/* How far out the library's own frames can reach. */
#define LIBRARY_DEPTH 12

/* What has been made of each record so far: a file's symtab, or a stack's names. */
static void **made_of(uint32_t number)
{
	static void **made;

	if (!made)
		made = need_memory(calloc(LEDGER_WORDS + 1, sizeof(*made)));
	return &made[number];
}

static const char *path_of(struct place place)
{
	const struct record *file = reader_record(place.file, RECORD_FILE);

	return file && memchr(file->body, 0, file->size) ? (const char *)file->body : NULL;
}

/* @place must have a path. */
static struct symtab *symtab_of(struct place place)
{
	void **symtab = made_of(place.file);

	if (!*symtab) {
		*symtab = symtab_new();
		symtab_add(*symtab, path_of(place), 0);
	}
	return *symtab;
}

/* A name can hold any bytes. They must not steer a terminal, nor split a folded stack. */
static char *as_text(char *name)
{
	for (char *at = name; at && *at; at++) {
		if (iscntrl((unsigned char)*at) || *at == ';')
			*at = '?';
	}
	return name;
}

static char *address_name(struct place place)
{
	const char *path = path_of(place);

	return text("%s%s0x%" PRIx64, path ? basename(path) : "", path ? "+" : "", place.address);
}

char *lock_name(struct place lock)
{
	char *name = path_of(lock) ? symtab_name(symtab_of(lock), lock.address) : NULL;

	if (!lock.file && !lock.address)
		return need_memory(strdup("(others)"));
	return as_text(name ?: address_name(lock));
}

/* Stacks */

static void push_frame(void *to, const char *function, const char *line)
{
	struct stack *stack = to;

	stack->frames =
		need_memory(reallocarray(stack->frames, stack->depth + 1, sizeof(struct frame)));
	stack->frames[stack->depth++] = (struct frame){
		as_text(need_memory(strdup(function))),
		line ? as_text(need_memory(strdup(basename(line)))) : NULL,
	};
}

static void push_place(struct stack *stack, struct place place)
{
	const char *path = path_of(place);
	char *name;

	if (path && !stack->depth && starts_with(basename(path), "libtutex"))
		return;
	if (path && symtab_calls(symtab_of(place), place.address, push_frame, stack))
		return;

	name = address_name(place);
	push_frame(stack, name, NULL);
	free(name);
}

/* The standard libraries of C++ and Rust stand between a program and its locks. */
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

/* Ours may also be in the program's own file: inlined, or linked statically. */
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
	void **made = made_of(record ? number : 0);
	struct stack *stack = *made;

	if (stack)
		return stack;

	*made = stack = need_memory(calloc(1, sizeof(*stack)));
	for (size_t i = 0; record && i < record->size / sizeof(struct place); i++)
		push_place(stack, ((const struct place *)record->body)[i]);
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
