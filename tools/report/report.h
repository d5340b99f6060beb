/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_REPORT_REPORT_H
#define TOOLS_REPORT_REPORT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/*
 * A packed recording. Most events differ only in their times, so the rest of an event, its
 * "shape", is stored once.
 */
struct packed_recording {
	json_t *metadata; /* the file's metadata.tutex */
	json_t *shapes; /* from the JSON text of a shape to its number, in that order */
	/* For each event "SHAPE,NANOSECONDS,ARROW": the time since the last, and an id or 0. */
	char *events;
	size_t events_size;
};

/* Read all of @file, or exit with what is wrong with it. Only a page needs the packed events. */
void report_read(FILE *file, const char *path, bool for_page, struct packed_recording *recording);

/* Write the page, or exit. A file at @path is replaced only by a whole page. */
void report_write(const char *path, const char *d3_path, const struct packed_recording *recording);

#endif /* TOOLS_REPORT_REPORT_H */
