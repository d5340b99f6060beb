/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Making the programs that we start load our libraries. Each call exits if it fails. */
#ifndef TOOLS_LIB_PRELOAD_H
#define TOOLS_LIB_PRELOAD_H

#include <stdio.h>

/* Add @file to LD_PRELOAD. @folder is relative to command_prefix(). */
void preload_add(const char *folder, const char *file);

/* Add the observer library, which holds the recorder, the profiler and the order checker. */
void preload_observer(void);

/* Tell the user why @command, such as "tutex order", may have seen no lock. */
void preload_explain_no_locks(FILE *out, const char *command);

#endif /* TOOLS_LIB_PRELOAD_H */
