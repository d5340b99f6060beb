// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A schedule as one word, such as "2.1.1.0.0.0.0-4b-9a". The numbers are threads, rounds,
 * preemptions, spurious events, stale reads, the scenario, and whether minor faults are ignored.
 * A program's starts with 'p', lacks the first three, and adds whether prints are steps and a
 * seed. Each deviation follows, as the number of a choice and the letters of an option.
 */
#include <ctype.h>
#include <stdlib.h>

#include "check.h"

#define LETTERS 26
#define FIELDS_MAX 7

/* Returns their number. */
static size_t find_fields(struct schedule *schedule, uint32_t *fields[FIELDS_MAX])
{
	struct bounds *bounds = &schedule->bounds;
	uint32_t *const all[] = { &bounds->threads,	   &bounds->rounds,
				  &bounds->preemptions,	   &bounds->spurious,
				  &bounds->stale_reads,	   &schedule->scenario,
				  &schedule->ignore_minor, &schedule->ordered_output,
				  &schedule->seed };
	size_t first = schedule->program ? 3 : 0, end = schedule->program ? ARRAY_SIZE(all) : 7;

	memcpy(fields, all + first, (end - first) * sizeof(*fields));
	return end - first;
}

char *schedule_format(const struct schedule *schedule)
{
	struct schedule copy = *schedule;
	uint32_t *fields[FIELDS_MAX];
	size_t count = find_fields(&copy, fields);
	char *string = schedule->program ? "p" : "";

	for (size_t i = 0; i < count; i++)
		string = text("%s%s%u", string, i ? "." : "", *fields[i]);

	for (uint32_t i = 0; i < schedule->length; i++) {
		unsigned int option = schedule->deviations[i].option;

		string = text("%s-%u%s%c", string, schedule->deviations[i].choice,
			      option < LETTERS ? "" : text("%c", 'a' + option / LETTERS),
			      'a' + option % LETTERS);
	}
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
	return value <= INT32_MAX;
}

static bool parse_deviation(const char **string, struct deviation *deviation)
{
	uint32_t choice, option = 0;

	if (*(*string)++ != '-' || !parse_number(string, &choice) ||
	    !islower((unsigned char)**string))
		return false;
	while (islower((unsigned char)**string) && option < THREADS_MAX)
		option = option * LETTERS + *(*string)++ - 'a';
	*deviation = (struct deviation){ choice, option };
	return choice <= UINT16_MAX && option < THREADS_MAX;
}

bool schedule_parse(const char *string, struct schedule *schedule)
{
	const struct bounds *bounds = &schedule->bounds;
	uint32_t *fields[FIELDS_MAX];
	size_t count;

	*schedule = (struct schedule){ .program = *string == 'p' };
	string += schedule->program;
	count = find_fields(schedule, fields);
	for (size_t i = 0; i < count; i++)
		if ((i && *string++ != '.') || !parse_number(&string, fields[i]))
			return false;

	while (*string)
		if (schedule->length == DEVIATIONS_MAX ||
		    !parse_deviation(&string, &schedule->deviations[schedule->length++]))
			return false;

	if (schedule->program)
		return !schedule->scenario || schedule->scenario == SCENARIO_ROUND_ROBIN;
	return bounds->threads >= (schedule->scenario > SCENARIO_ALONE ? 2 : 1) &&
	       bounds->threads <= LOCK_THREADS_MAX && bounds->rounds &&
	       schedule->scenario < SCENARIO_COUNT;
}
