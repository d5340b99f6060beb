/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ledger's sites, summed up as text. */
#ifndef TOOLS_PROFILE_TABLES_H
#define TOOLS_PROFILE_TABLES_H

#include "reader.h"

enum profile {
	PROFILE_BLOCKED,
	PROFILE_UNLOCKS,
	PROFILES
};

/* The @top locks, waiting sites and unlock sites. A site is its innermost @depth frames. */
void tables_print_top(FILE *out, size_t top, size_t depth);

/* A line for each stack: "outer;inner;[lock] nanoseconds". */
void tables_print_folded(FILE *out, enum profile profile);

#endif /* TOOLS_PROFILE_TABLES_H */
