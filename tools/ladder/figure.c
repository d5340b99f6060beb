// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>

#include "ladder.h"

char *count_figure(uint64_t count)
{
	if (count < 1000)
		return text("%u", (unsigned int)count);
	return text("%s,%03u", count_figure(count / 1000), (unsigned int)(count % 1000));
}

/* In the smallest of four @units that needs at most three digits. They differ by 1000. */
static char *scaled(double value, const char *const units[4])
{
	int unit = 0;

	for (; value >= 999.5 && unit < 3; unit++)
		value /= 1000;
	return text("%.*f %s", value < 9.95, value, units[unit]);
}

char *time_figure(double ns)
{
	return scaled(ns, (const char *const[]){ "ns", "us", "ms", "s" });
}

char *rate_figure(double per_second)
{
	return scaled(per_second, (const char *const[]){ "", "k", "M", "G" });
}

char *share_figure(double share)
{
	return text("%.0f%%", 100 * share);
}

char *mean_figure(double mean)
{
	return isnan(mean) ? text("?") : text("%.1f", mean);
}
