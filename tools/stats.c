// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex stats: the module's counters. */
#include <error.h>
#include <stdlib.h>
#include <tutex.h>

#include "lib/command.h"

static const char *const names[] = {
	[TUTEX_STAT_WAITS] = "waits",
	[TUTEX_STAT_MISMATCHES] = "mismatches",
	[TUTEX_STAT_TIMEOUTS] = "timeouts",
	[TUTEX_STAT_INTERRUPTS] = "interrupts",
	[TUTEX_STAT_WAKES] = "wakes",
	[TUTEX_STAT_WOKEN] = "woken",
	[TUTEX_STAT_SWAPS] = "swaps",
	[TUTEX_STAT_REQUEUES] = "requeues",
	[TUTEX_STAT_REQUEUED] = "requeued",
	[TUTEX_STAT_WATCHES] = "watches",
	[TUTEX_STAT_SEMA_ACQUIRES] = "sema_acquires",
	[TUTEX_STAT_SEMA_SLEEPS] = "sema_sleeps",
	[TUTEX_STAT_SEMA_RELEASES] = "sema_releases",
	[TUTEX_STAT_SEMA_HANDOFFS] = "sema_handoffs",
	[TUTEX_STAT_RETRIES] = "retries",
	[TUTEX_STAT_WAITERS] = "waiters",
	[TUTEX_STAT_SEMA_WAITERS] = "sema_waiters",
};

_Static_assert(ARRAY_SIZE(names) == TUTEX_STAT_COUNT, "every counter needs a name");

enum {
	OPTION_JSON = 256
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	bool *json = state->input;

	if (key != OPTION_JSON)
		return ARGP_ERR_UNKNOWN;
	*json = true;
	return 0;
}

static void print_lines(const struct tutex_stats *stats)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		printf("%s %llu\n", names[i], stats->value[i]);
}

static void print_json(const struct tutex_stats *stats)
{
	json_t *object = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		json_object_set_new(object, names[i], json_integer(stats->value[i]));
	command_print_json(object);
}

static int stats_main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "json", OPTION_JSON, .doc = "Print one JSON object" },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Print the module's counters, as 'name value' lines.\v"
		       "'waiters' and 'sema_waiters' are how many sleep in its tables now. "
		       "The rest count events, in all processes, since it was loaded.",
	};
	struct tutex_stats stats;
	bool json = false;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &json);
	command_need_module();

	err = tutex_get_stats(&stats);
	if (err)
		error(EXIT_FAILURE, -err, "cannot read the module's counters");

	if (json)
		print_json(&stats);
	else
		print_lines(&stats);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("stats", stats_main, "Print the module's counters")
