/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

#include "../../userlib/preload/contract.h"
#include "../lib/child.h"

/* environment.c: arrange for the program @name to load the preload library, or exit. */
void run_add_preload(const char *name);

/* summary.c */
const struct tally *run_share_counters(void);
void run_print_summary(const struct tally *tally, const char *backend, const char *lock);

#endif /* TOOLS_RUN_H */
