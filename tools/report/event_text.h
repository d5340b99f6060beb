/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Parsing an event takes microseconds, but most events repeat an earlier one's text,
 * apart from the time and an arrow's id. This finds those two in the text, so that
 * the rest can be looked up. It checks nothing: Jansson does, when a text is new.
 */
#ifndef TOOLS_REPORT_EVENT_TEXT_H
#define TOOLS_REPORT_EVENT_TEXT_H

#include "../lib/array.h"

struct event_text {
	ARRAY(char) whole; /* with a zero byte after @count */
	ARRAY(char) rest; /* without the values of "ts" and "bind_id" */
	long long ns; /* "ts", or -1 if either value is not in the plain form that we write */
	const char *arrow; /* "bind_id" with its quotes, in @whole; or NULL */
	size_t arrow_length;
};

/* Read an object, from its opening brace on. False if the file ends first. */
bool event_text_read(struct event_text *event, FILE *file);

#endif /* TOOLS_REPORT_EVENT_TEXT_H */
