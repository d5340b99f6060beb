/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `tutex profile` and `tutex order` share: reading the profile store, and naming addresses. */
#ifndef TOOLS_PROFILE_READER_H
#define TOOLS_PROFILE_READER_H

#include <stdbool.h>
#include <stdio.h>

#include "../../userlib/observe/profile_format.h"
#include "../lib/command.h"

/* reader.c */

/* Create the store, and choose the backend for the whole run. */
struct profile_store *reader_open(const char *variable);

/* NULL unless @number is a complete record of that type. The program can overwrite the store. */
const struct record *reader_record(uint32_t number, enum record_type type);

/* For `for (uint32_t slot = 0; (number = reader_next(&slot));)`, in no order. */
uint32_t reader_next(uint32_t *slot);

/* Does @status say that the program could not be started? Then old reports are left alone. */
bool reader_never_ran(int status);

/* Say which limits the run has reached, and whether it had no locks to see. */
void reader_print_limits(FILE *out, const char *command);

/* names.c */

struct frame {
	char *function; /* or else the file and the address */
	char *line; /* "bank.c:12", or NULL */
};

/* The program's part of a stack, innermost first, with inlined calls. It is never freed. */
struct stack {
	size_t depth;
	struct frame *frames;
};

const struct stack *stack_named(uint32_t number);
void stack_print(FILE *out, const struct stack *stack, size_t depth, int indent);

/* "queue_lock", "accounts+0x40" or an address, to free(). */
char *lock_name(struct location lock);

/* tables.c */

enum profile {
	PROFILE_BLOCKED,
	PROFILE_UNLOCKS,
	PROFILES
};

/* The @top locks, waiting sites and unlock sites. A site is its innermost @depth frames. */
void tables_print_top(FILE *out, size_t top, size_t depth);

/* A line for each stack: "outer;inner;[lock] nanoseconds". */
void tables_print_folded(FILE *out, enum profile profile);

#endif /* TOOLS_PROFILE_READER_H */
