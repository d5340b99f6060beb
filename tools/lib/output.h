/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A file for the results of running a program. It is opened before the run, so that a bad path is
 * reported early. An old result survives a failed run. Any error is fatal.
 */
#ifndef TOOLS_LIB_OUTPUT_H
#define TOOLS_LIB_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file;
	const char *path;
	char *part, *target; /* the file that is being written, and the one that it will replace */
	bool created; /* by us */
	bool has_old_result; /* it is a regular file, and none of the program's streams */
};

bool is_same_file(int fd, const char *path);

/* With no @path, it is standard error. */
struct output output_open(const char *path);

/* Call this or output_replace() before writing. Only the first call does anything. */
void output_empty(struct output *output);

/* Write to a new file, which takes the old one's place in output_close(), once it is whole. */
void output_replace(struct output *output);

/* Exit now if output_replace() would not be allowed. */
void output_check_replace(const struct output *output);

void output_close(struct output *output);

/* The run gave no result: remove the file if we created it. */
void output_abandon(struct output *output);

#endif /* TOOLS_LIB_OUTPUT_H */
