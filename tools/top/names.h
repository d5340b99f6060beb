/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_TOP_NAMES_H
#define TOOLS_TOP_NAMES_H

#include "snapshot.h"

/* Name every key, in printable ASCII: by its symbol, its place in a file, or its address. */
void name_keys(struct snapshot *snapshot);

#endif /* TOOLS_TOP_NAMES_H */
