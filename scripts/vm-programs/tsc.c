// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints the rate of this x86 processor's time-stamp counter, in kHz. An emulated guest shares it. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

struct reading {
	uint64_t ticks, ns;
};

/* Reads both clocks at nearly the same moment, by keeping the quickest of several tries. */
static struct reading read_both(void)
{
	uint64_t narrowest = UINT64_MAX;
	struct reading best = { 0 };

	for (int i = 0; i < 16; i++) {
		uint64_t before = __builtin_ia32_rdtsc(), width;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		width = __builtin_ia32_rdtsc() - before;
		if (width < narrowest) {
			narrowest = width;
			best.ticks = before + width / 2;
			best.ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
		}
	}
	return best;
}

int main(void)
{
	const struct timespec interval = { .tv_nsec = 5000000 };
	struct reading start = read_both(), end;

	nanosleep(&interval, NULL);
	end = read_both();
	printf("%.0f\n", 1e6 * (double)(end.ticks - start.ticks) / (double)(end.ns - start.ns));
	return 0;
}
