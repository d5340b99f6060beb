/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

#include "../../userlib/preload/rung/contract.h"
#include "../lib/child.h"

/* program.c: exit with the reason, if the program @name would not load the preload library. */
void run_check_program(const char *name);

/* summary.c: call these before and after the program. */
void run_start_summary(bool on_a_rung);
void run_print_summary(const char *lock, bool taken_over);

#endif /* TOOLS_RUN_H */
