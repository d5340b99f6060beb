/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A file for the results of running a program. It is opened first, so that no
 * run is wasted, and emptied last, so that no old result is. Failure is fatal.
 */
#ifndef TOOLS_LIB_OUTPUT_H
#define TOOLS_LIB_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file;
	const char *path;
	bool created; /* by us */
	bool has_old_result; /* it is a regular file, and none of the program's streams */
};

/* With no @path, it is standard error. */
struct output output_open(const char *path);

/* Call this before writing. Only the first call does anything. */
void output_empty(struct output *output);

void output_close(struct output *output);

/* There is no result after all: leave the path as it was found. */
void output_abandon(struct output *output);

#endif /* TOOLS_LIB_OUTPUT_H */
