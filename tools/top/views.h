/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The views are written as lines of ASCII. A control character among them sets
 * the style of what follows, up to the line's end; without those, it is plain text.
 */
#ifndef TOOLS_TOP_VIEWS_H
#define TOOLS_TOP_VIEWS_H

#include "sample.h"

#define PLAIN "\1"
#define STRONG "\2"
#define TITLE "\3"
#define FAINT "\4"
#define WORD "\5"
#define NOTICE "\6"
#define BAR "\7"
#define DRAWING "\10" /* in which - | , ` stand for lines and corners */

static inline bool is_style(char c)
{
	return c >= *PLAIN && c <= *DRAWING;
}

typedef void view_fn(FILE *out, const struct sample *sample);
view_fn write_summary, write_everything, write_waiters, write_buckets, write_treaps;

/* What @view writes, as a string to free(). */
char *render(view_fn *view, const struct sample *sample);

#endif /* TOOLS_TOP_VIEWS_H */
