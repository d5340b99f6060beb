// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What each rung's numbers teach: what it mends, and then its own fault. Every
 * claim is checked against this climb, and a fault that did not show is said not to have.
 */
#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "figure.h"
#include "ladder.h"

static const struct row *find_row(const struct ladder *ladder, const char *name)
{
	for (size_t i = 0; i < ladder->count; i++) {
		if (!strcmp(ladder->rows[i].rung->kind->name, name))
			return &ladder->rows[i];
	}
	abort();
}

/* A spinlock's short wait is a microsecond or so, unless its owner was not running. */
bool was_disturbed(const struct ladder *ladder)
{
	return ladder->cpus > 1 && find_row(ladder, "spin")->short_wait.time > 100 * MICROSECOND;
}

static void tell_short_wait(FILE *out, const struct row *row)
{
	fprintf(out, "%s kernel entries and %s", mean_figure(row->short_wait.kernel_entries).text,
		time_figure(row->short_wait.time).text);
}

static void tell_overtaking(FILE *out, const struct row *row)
{
	unsigned int turns = row->greedy.worst_overtaken;

	if (row->greedy.starved)
		fprintf(out, "a waiter starved for %s turns.", count_figure(turns).text);
	else if (starves(row))
		fprintf(out, "a waiter lost %s turns.", count_figure(turns).text);
	else if (turns)
		fprintf(out, "a waiter lost at most %u turn%s.", turns, turns == 1 ? "" : "s");
	else
		fputs("no waiter was overtaken.", out);
}

void flag_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	if (loses_updates(row))
		fprintf(out, "Two threads can both pass the test: %s of %s updates were lost.",
			count_figure(row->crowd.lost_updates).text,
			count_figure(row->crowd.updates).text);
	else if (ladder->cpus == 1)
		fputs("Its fault did not show: on one CPU, only a rare preemption splits test from set.",
		      out);
	else
		fputs("Its fault did not show: by luck alone, no update was lost.", out);
}

void spin_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	struct figure cpu = share_figure(row->long_wait_cpu);

	fputs("One atomic step loses nothing. ", out);
	if (burns_cpu(row))
		fprintf(out, "But a waiter burns %s of a CPU, doing no work.", cpu.text);
	else
		fprintf(out, "Its fault did not show: the spinner got only %s of a CPU.", cpu.text);
}

void futex_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	fprintf(out,
		burns_cpu(row) ? "A waiter should sleep, yet burnt %s CPU. " :
				 "A sleeper burns %s CPU. ",
		share_figure(row->long_wait_cpu).text);
	fputs(enters_kernel(row) ? "But even a short wait costs " :
				   "Its fault did not show: a short wait cost ",
	      out);
	tell_short_wait(out, row);
	fputc('.', out);
}

void hybrid_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	double time = row->short_wait.time;

	if (ladder->cpus == 1)
		fputs("On one CPU, spinning cannot help. ", out);
	else if (enters_kernel(row) || time >= find_row(ladder, "futex")->short_wait.time)
		fputs("Spinning first did not help this time. ", out);
	else
		fprintf(out, "Spinning first cuts that to %s. ", time_figure(time).text);

	fputs(starves(row) ? "But runners barge in: " : "Its fault did not show: ", out);
	tell_overtaking(out, row);
}

void sema_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	fputs("Sleepers queue in order", out);
	fputs(starves(row) ? ", but runners skip the queue: " : ". Its fault did not show: ", out);
	tell_overtaking(out, row);
}

void mutex_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	if (starves(row))
		fputs("Its handoff should end starvation, but did not this time: ", out);
	else if (starves(find_row(ladder, "hybrid")) || starves(find_row(ladder, "sema")))
		fputs("Handing the lock straight over ends starvation: ", out);
	else
		fputs("Its handoff had no starvation to mend this time: ", out);
	tell_overtaking(out, row);
}

void fiber_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	double by_threads = find_row(ladder, "mutex")->relay;

	fprintf(out,
		row->relay < by_threads ?
			"The same mutex, with no thread switch: passing it to a sleeper takes %s, not %s." :
			"Parking did not help this time: passing it to a sleeper took %s, against %s.",
		time_figure(row->relay).text, time_figure(by_threads).text);
}

void glibc_lesson(FILE *out, const struct ladder *ladder, const struct row *row)
{
	struct figure entries = mean_figure(row->short_wait.kernel_entries);

	if (isnan(row->short_wait.kernel_entries))
		fputs("Its kernel entries could not be counted here; ", out);
	else if (enters_kernel(row))
		fprintf(out, "Like futex: %s kernel entries a short wait, and ", entries.text);
	else
		fprintf(out, "Only %s kernel entries a short wait; ", entries.text);
	tell_overtaking(out, row);
}

char *lesson_of(const struct ladder *ladder, const struct row *row)
{
	char *lesson;
	size_t size;
	FILE *out = open_memstream(&lesson, &size);

	if (!out)
		error(EXIT_FAILURE, errno, "cannot write a lesson");

	if (is_broken(row))
		fprintf(out, "BROKEN: this lock must lose no update, and it lost %s.",
			count_figure(row->crowd.lost_updates).text);
	else
		row->rung->lesson(out, ladder, row);
	fclose(out);
	return lesson;
}
