/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Will a program take the preload? Nothing here allocates: a child of vfork() may ask. */
#ifndef PRELOAD_PROGRAM_H
#define PRELOAD_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

struct program {
	const char *obstacle; /* why not, worded to follow the program's name; or NULL */
	bool is_32_bit;
};

/* A script is judged by its interpreter. What cannot be read is left for exec to complain of. */
struct program program_inspect(const char *path);

/* The file that execvp() would run for @name: that itself, or @buffer, or NULL if none. */
const char *program_find(const char *name, char buffer[PATH_MAX]);

#endif /* PRELOAD_PROGRAM_H */
