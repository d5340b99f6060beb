/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A private temporary folder, which is removed when the command exits or a signal ends it. */
#ifndef TOOLS_LIB_SCRATCH_H
#define TOOLS_LIB_SCRATCH_H

/* Make it in $TMPDIR, or exit. This calls child_block_signals(). */
const char *scratch_create(void);

/* The path of the file @name in it. */
const char *scratch_path(const char *name);

/* Remove any folder, with all that is in it. */
void folder_remove(const char *path);

#endif /* TOOLS_LIB_SCRATCH_H */
