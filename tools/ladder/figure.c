// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "figure.h"

struct figure figure(const char *format, ...)
{
	struct figure result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

struct figure count_figure(uint64_t count)
{
	if (count < 1000)
		return figure("%u", (unsigned int)count);
	return figure("%s,%03u", count_figure(count / 1000).text, (unsigned int)(count % 1000));
}

/* In the first of four @units, each a thousand of the last, that leaves three digits at most. */
static struct figure scaled(double value, const char *const units[4])
{
	int unit = 0;

	for (; value >= 999.5 && unit < 3; unit++)
		value /= 1000;
	return figure("%.*f %s", value < 9.95, value, units[unit]);
}

struct figure time_figure(double ns)
{
	return scaled(ns, (const char *const[]){ "ns", "us", "ms", "s" });
}

struct figure rate_figure(double per_second)
{
	return scaled(per_second, (const char *const[]){ "", "k", "M", "G" });
}

struct figure share_figure(double share)
{
	return figure("%.0f%%", 100 * share);
}

struct figure mean_figure(double mean)
{
	return isnan(mean) ? figure("?") : figure("%.1f", mean);
}
