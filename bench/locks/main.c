// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Answers requests, a line each, so that the driver can interleave us with
 * peers in other languages, here or in a guest. Times are in nanoseconds.
 *
 *     alone KIND DURATION                            -> time for lock and unlock
 *     greedy KIND DURATION                           -> 95th-percentile wait, worst wait
 *     cell KIND DURATION TASKS LOCKS INSIDE OUTSIDE  -> turns a second, busy CPUs, longest stall
 *     WORK TOOLKIT DURATION TASKS                    -> the same (see toolkit.c)
 */
#include <error.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../tools/lib/measure/trial.h"
#include "bench.h"

static bool answer(const char *request)
{
	char trial[32], name[32];
	const struct toolkit *toolkit;
	const struct lock_kind *kind;
	struct cell cell = { 0 };
	struct outcome outcome;
	uint64_t duration;

	/* NOLINTNEXTLINE(cert-err34-c): only the driver writes requests */
	if (sscanf(request, "%31s %31s %" SCNu64 " %u %u %u %u", trial, name, &duration,
		   &cell.tasks, &cell.locks, &cell.inside, &cell.outside) < 3)
		return false;
	kind = find_kind(name);
	toolkit = find_toolkit(name);

	if (kind && !strcmp(trial, "alone"))
		return printf("%g\n", try_alone(kind, duration));

	if (kind && !strcmp(trial, "greedy")) {
		struct greedy_result result = try_greedy(kind, GREED_COMPUTES, duration);

		return printf("%g %g\n", result.p95_wait, result.worst_wait);
	}

	if (kind && !strcmp(trial, "cell"))
		outcome = try_cell(kind, cell, duration);
	else if (!toolkit || !try_toolkit(toolkit, trial, cell.tasks, duration, &outcome))
		return false;
	return printf("%g %g %g\n", outcome.per_second, outcome.busy_cpus, outcome.longest_stall);
}

int main(void)
{
	char request[256];

	setlinebuf(stdout);
	while (fgets(request, sizeof(request), stdin)) {
		if (!answer(request))
			error(EXIT_FAILURE, 0, "cannot answer: %s", request);
	}
	return 0;
}
