/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Numbers as people read them. The table and the lessons share these, so they round alike. */
#ifndef LADDER_FIGURE_H
#define LADDER_FIGURE_H

#include <stdint.h>

/* Returned by value: use .text within the same expression, or keep the struct. */
struct figure {
	char text[32];
};

struct figure figure(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct figure count_figure(uint64_t count); /* 1,234,567 */
struct figure time_figure(double ns); /* 8.8 ns, 15 us */
struct figure rate_figure(double per_second); /* 49 M */
struct figure share_figure(double share); /* 98% */
struct figure mean_figure(double mean); /* 3.0, or ? for NAN */

#endif /* LADDER_FIGURE_H */
