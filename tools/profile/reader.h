/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `tutex profile` and `tutex order` share: their end of the ledger, and its names. */
#ifndef TOOLS_PROFILE_READER_H
#define TOOLS_PROFILE_READER_H

#include <stdbool.h>
#include <stdio.h>

#include "../../userlib/observe/ledger_format.h"
#include "../lib/command.h"

/* reader.c */

/* Make the ledger, and fix the backend for the whole run. */
struct ledger *reader_open(const char *variable);

/* NULL unless @number is a whole record of that type. The program can scribble on the ledger. */
const struct record *reader_record(uint32_t number, enum record_type type);

/* For `for (uint32_t slot = 0; (number = reader_next(&slot));)`, in no order. */
uint32_t reader_next(uint32_t *slot);

/* Does @status say that the program could not be started? Then old reports are left alone. */
bool reader_never_ran(int status);

/* Say which limits the run has reached, and whether it had no locks to see. */
void reader_print_caveats(FILE *out, const char *command);

/* names.c */

struct frame {
	char *function; /* or failing that the file and the address */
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
char *lock_name(struct place lock);

#endif /* TOOLS_PROFILE_READER_H */
