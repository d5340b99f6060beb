// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A schedule as one word, such as "2.1.1.0.0.0.0-4b-9a". The numbers are threads, rounds,
 * preemptions, spurious events, stale reads, the scenario, and whether minor faults are ignored.
 * Each deviation follows, as the number of a choice and the letter of an option.
 */
#include <ctype.h>
#include <stdlib.h>

#include "check.h"

char *schedule_format(const struct schedule *schedule)
{
	const struct bounds *bounds = &schedule->bounds;
	char *string = text("%u.%u.%u.%u.%u.%u.%u", bounds->threads, bounds->rounds,
			    bounds->preemptions, bounds->spurious, bounds->stale_reads,
			    schedule->scenario, schedule->ignore_minor);

	for (uint32_t i = 0; i < schedule->length; i++)
		string = text("%s-%u%c", string, schedule->deviations[i].choice,
			      'a' + schedule->deviations[i].option);
	return string;
}

static bool parse_number(const char **string, uint32_t *number)
{
	unsigned long value;
	char *end;

	if (!isdigit((unsigned char)**string))
		return false;
	value = strtoul(*string, &end, 10);
	*number = value;
	*string = end;
	return value <= UINT16_MAX;
}

bool schedule_parse(const char *string, struct schedule *schedule)
{
	struct bounds *bounds = &schedule->bounds;
	uint32_t *const fields[] = { &bounds->threads,	     &bounds->rounds,
				     &bounds->preemptions,   &bounds->spurious,
				     &bounds->stale_reads,   &schedule->scenario,
				     &schedule->ignore_minor };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if ((i && *string++ != '.') || !parse_number(&string, fields[i]))
			return false;

	for (schedule->length = 0; *string; schedule->length++) {
		struct deviation *deviation = &schedule->deviations[schedule->length];

		if (schedule->length == DEVIATIONS_MAX || *string++ != '-' ||
		    !parse_number(&string, &deviation->choice) || !islower((unsigned char)*string))
			return false;
		deviation->option = *string++ - 'a';
	}
	return bounds->threads >= (schedule->scenario > SCENARIO_ALONE ? 2 : 1) &&
	       bounds->threads <= THREADS_MAX && bounds->rounds &&
	       schedule->scenario < SCENARIO_COUNT;
}
