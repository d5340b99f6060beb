/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `tutex profile` and `tutex order` share. */
#ifndef TOOLS_PROFILE_READER_H
#define TOOLS_PROFILE_READER_H

#include <stdbool.h>
#include <stdio.h>

#include "../lib/command.h"
#include "../lib/store.h"

/* reader.c */

/* Create the store, and choose the backend for the whole run. */
struct profile_store *reader_open(const char *variable);

/* Does @status say that the program could not be started? Then old reports are left alone. */
bool reader_never_ran(int status);

/* Say which limits the run has reached, and whether it had no locks to see. */
void reader_print_limits(FILE *out, const char *command);

/* tables.c */

/* The @top rows of each table. Sites and heap locks are told apart by @depth frames. */
void tables_print_top(FILE *out, size_t top, size_t depth, uint64_t end_ns);

/* A line for each stack: "outer;inner;[lock] nanoseconds". */
void tables_print_folded(FILE *out, enum role role, size_t depth);

#endif /* TOOLS_PROFILE_READER_H */
