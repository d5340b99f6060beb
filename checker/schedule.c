// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A schedule as one word, such as "2.1.1.0.0.0.0-4b-9a": threads, rounds,
 * preemptions, surprises, stale reads, script and leniency; and then each
 * departure, as the number of a choice and the letter of an option.
 */
#include <ctype.h>
#include <stdlib.h>

#include "check.h"

char *schedule_format(const struct schedule *schedule)
{
	const struct bounds *bounds = &schedule->bounds;
	char *string = text("%u.%u.%u.%u.%u.%u.%u", bounds->threads, bounds->rounds,
			    bounds->preemptions, bounds->surprises, bounds->stale_reads,
			    schedule->script, schedule->lenient);

	for (uint32_t i = 0; i < schedule->length; i++)
		string = text("%s-%u%c", string, schedule->departures[i].choice,
			      'a' + schedule->departures[i].option);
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
	uint32_t *const fields[] = { &bounds->threads,	 &bounds->rounds,      &bounds->preemptions,
				     &bounds->surprises, &bounds->stale_reads, &schedule->script,
				     &schedule->lenient };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if ((i && *string++ != '.') || !parse_number(&string, fields[i]))
			return false;

	for (schedule->length = 0; *string; schedule->length++) {
		struct departure *departure = &schedule->departures[schedule->length];

		if (schedule->length == DEPARTURES_MAX || *string++ != '-' ||
		    !parse_number(&string, &departure->choice) || !islower((unsigned char)*string))
			return false;
		departure->option = *string++ - 'a';
	}
	return bounds->threads >= (schedule->script > SCRIPT_ALONE ? 2 : 1) &&
	       bounds->threads <= THREADS_MAX && bounds->rounds && schedule->script < SCRIPT_COUNT;
}
