/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

#include <stdbool.h>

#include "../../userlib/preload/contract.h"

/* As a shell's. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* environment.c: each of these changes our environment, or exits with the reason why not. */
void run_set_variable(const char *name, const char *value);

/* Arrange for the program @name to load the preload library. */
void run_add_preload(const char *name);

/* child.c */
_Noreturn void run_exec(char **argv);

/* Run @argv as a child, passing signals on to it. Returns its status, as waitpid() gives it. */
int run_child(char **argv);
_Noreturn void run_end_as(int status);

/* summary.c */
const struct tally *run_share_tally(void);
void run_print_summary(const struct tally *tally, const char *backend, const char *lock);

#endif /* TOOLS_RUN_H */
