/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A tool's end of a profile store, and names for the addresses in it. A command has one store. */
#ifndef TOOLS_LIB_STORE_H
#define TOOLS_LIB_STORE_H

#include <stdio.h>

#include "../../userlib/observe/profile_format.h"

/* store.c */

/* Create the store, which the programs that we start find through @variable; or exit. */
struct profile_store *store_create(const char *variable);

/* NULL unless @number is a complete record of that type. The program can overwrite the store. */
const struct record *reader_record(uint32_t number, enum record_type type);

/* For `for (uint32_t slot = 0; (number = reader_next(&slot));)`, in no order. */
uint32_t reader_next(uint32_t *slot);

/* stack_names.c */

struct frame {
	char *function; /* or else the file and the address */
	char *file; /* the path of its source, or NULL */
	int line;
};

/* The program's part of a stack, innermost first, with inlined calls. It is never freed. */
struct stack {
	size_t depth;
	struct frame *frames;
	size_t shown; /* all but the frames that start a program or a thread */
};

const struct stack *stack_named(uint32_t number);

/* The same, but it may end soon after @depth frames. To name a frame can take a millisecond. */
const struct stack *stack_innermost(uint32_t number, size_t depth);

void stack_print(FILE *out, const struct stack *stack, size_t depth, int indent);

/* "transfer bank.c:12", to free(). */
char *frame_name(const struct frame *frame);

/* "queue_lock", "accounts+0x40" or an address, to free(). */
char *lock_name(struct location lock);

#endif /* TOOLS_LIB_STORE_H */
