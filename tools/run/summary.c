// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* --summary: counters in memory that the program and all its descendants map. */
#include <errno.h>
#include <error.h>
#include <inttypes.h>
#include <stdio.h>

#include "../lib/channel.h"
#include "run.h"

const struct tally *run_share_counters(void)
{
	const struct tally *tally = channel_create(ENV_TALLY, TALLY_MEMFD, sizeof(*tally));

	if (!tally)
		error(EXIT_CANNOT_RUN, errno, "cannot make room for the summary");
	return tally;
}

void run_print_summary(const struct tally *tally, const char *backend, const char *lock)
{
	static const char *const names[CALL_KINDS] = {
		[CALL_WAIT] = "waits",
		[CALL_WAKE] = "wakes",
		[CALL_REQUEUE] = "requeues",
		[CALL_ACQUIRE] = "sema_acquires",
		[CALL_RELEASE] = "sema_releases",
		[CALL_PI] = "pi_calls",
	};

	fprintf(stderr, "tutex run: %s backend, %s rung, %" PRIu64 " program%s\n", backend, lock,
		tally->programs, tally->programs == 1 ? "" : "s");
	fprintf(stderr, "%-14s %12s %12s\n", "", "module", "Linux");
	for (int kind = 0; kind < CALL_KINDS; kind++)
		fprintf(stderr, "%-14s %12" PRIu64 " %12" PRIu64 "\n", names[kind],
			tally->calls[kind][SIDE_MODULE], tally->calls[kind][SIDE_LINUX]);
	fprintf(stderr, "%-14s %12s %12" PRIu64 "\n", "glibc_calls", "-", tally->glibc_calls);
}
