/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A file for the results of running a program. It is opened before the run, so that a bad path is
 * reported early, and truncated only afterwards, so that an old result survives a failed run. Any
 * error is fatal.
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

bool is_same_file(int fd, const char *path);

/* With no @path, it is standard error. */
struct output output_open(const char *path);

/* Call this before writing. Only the first call does anything. */
void output_empty(struct output *output);

void output_close(struct output *output);

/* The run gave no result: remove the file if we created it. */
void output_abandon(struct output *output);

#endif /* TOOLS_LIB_OUTPUT_H */
