// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The three verdicts, each as text and as JSON. */
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define INDENTS_MAX 8

static const struct check_options *options;

static void print_failure(const char *message)
{
	verdict_unchecked("system", message, NULL);
}

void verdict_prepare(const struct check_options *given)
{
	options = given;
	command_print_failure = print_failure;
}

static json_t *json_or_null(const char *string)
{
	return string ? command_json_text(string) : json_null();
}

static void print_json(const char *verdict, json_t *fields)
{
	json_t *object = json_pack("{s:o, s:s}", "file", command_json_text(options->file),
				   "verdict", verdict);

	json_object_update_new(object, fields);
	command_print_json(object);
}

/* @reason is one word for programs to read, and the message is for people. */
void verdict_unchecked(const char *reason, const char *message, const char *details)
{
	if (options->json)
		print_json("unchecked",
			   json_pack("{s:s, s:o, s:o}", "reason", reason, "message",
				     command_json_text(message), "details", json_or_null(details)));
	else
		fprintf(stderr, "%sCANNOT CHECK %s: %s\n", details ?: "", options->file, message);
	exit(EXIT_UNCHECKED);
}

/* A lock's pass. coverage.c describes a program's. */

static bool covers(const struct bounds *big, const struct bounds *small)
{
	return big->threads == small->threads && big->rounds >= small->rounds &&
	       big->preemptions >= small->preemptions && big->spurious >= small->spurious &&
	       big->stale_reads >= small->stale_reads;
}

static bool is_superseded(const struct report *report, uint32_t search)
{
	for (uint32_t later = search + 1; later < report->searches; later++)
		if (covers(&report->searched[later].bounds, &report->searched[search].bounds))
			return true;
	return false;
}

static const char *const waitings[] = { "sleeps", "polls", "spins" };

static json_t *json_measures(const struct measures *measures)
{
	return json_pack("{s:i, s:i, s:s, s:i, s:i, s:i, s:b}", "lock_kernel_entries",
			 measures->lock_entries, "unlock_kernel_entries", measures->unlock_entries,
			 "waiter", waitings[measures->waiting], "spins_before_sleep",
			 measures->waiting == WAITING_SPINS ? 0 : measures->spins, "waiter_updates",
			 measures->updates, "overtakes", measures->overtakes, "overtakes_bounded",
			 measures->overtakes < OVERTAKES_MAX);
}

static void print_measures(const struct measures *measures)
{
	printf("\nKernel entries without contention:  %u in lock(), %u in unlock()\n",
	       measures->lock_entries, measures->unlock_entries);
	printf("While the owner is stalled:         a waiter ");
	if (measures->waiting == WAITING_SPINS)
		puts("spins for ever");
	else if (measures->spins)
		printf("spins %s, then %s\n", text_of_count(measures->spins, "time"),
		       waitings[measures->waiting]);
	else
		printf("%s at once\n", waitings[measures->waiting]);
	printf("Read-modify-writes that it tries:   %u%s\n", measures->updates,
	       measures->updates < UPDATES_MAX ? "" : " or more");
	printf("One waiter was overtaken:           %s%s\n",
	       text_of_count(measures->overtakes, "time"),
	       measures->overtakes < OVERTAKES_MAX ? "" : ", with no end in sight");
}

static json_t *json_lock_pass(const struct report *report)
{
	json_t *searches = json_array(), *fields = json_pack("{s:o}", "explored", searches);

	for (uint32_t i = 0; i < report->searches; i++) {
		const struct bounds *bounds = &report->searched[i].bounds;

		if (!is_superseded(report, i))
			json_array_append_new(
				searches,
				json_pack("{s:i, s:i, s:i, s:i, s:i, s:I}", "threads",
					  bounds->threads, "rounds", bounds->rounds, "preemptions",
					  bounds->preemptions, "surprises", bounds->spurious,
					  "stale_reads", bounds->stale_reads, "states",
					  (json_int_t)report->searched[i].states));
	}
	if (options->request.measure)
		json_object_set_new(fields, "measures", json_measures(&report->measures));
	return fields;
}

static void print_lock_pass(const struct report *report)
{
	printf("PASS %s: no fault in any schedule within these bounds\n\n", options->file);
	puts("  threads  rounds  preemptions  spurious events  stale reads     states");
	for (uint32_t i = 0; i < report->searches; i++) {
		const struct search_result *result = &report->searched[i];
		const struct bounds *bounds = &result->bounds;

		if (!is_superseded(report, i))
			printf("  %7u  %6u  %11u  %15u  %11u  %9llu\n", bounds->threads,
			       bounds->rounds, bounds->preemptions, bounds->spurious,
			       bounds->stale_reads, (unsigned long long)result->states);
	}
	if (options->request.measure)
		print_measures(&report->measures);
}

/* The steps of one schedule */

static const char *label(struct place place)
{
	if (!place.file)
		return "";
	return text("%s:%d%s", basename(place.file), place.line,
		    place.function ? text(" %s()", place.function) : "");
}

/* The source line, without indentation. NULL if its file is not installed. */
static char *source_at(struct place place)
{
	const char *problem;
	char *contents = place.file ? text_of_source(place.file, &problem) : NULL;
	char *line = contents;

	for (int i = 1; line && i < place.line; i++) {
		line = strchr(line, '\n');
		line += !!line;
	}
	if (line) {
		line += strspn(line, " \t");
		line = text("%.*s", (int)strcspn(line, "\n"), line);
		for (char *c = line; *c; c++)
			if ((unsigned char)*c < ' ')
				*c = ' ';
	}
	free(contents);
	return line;
}

static int compare_places(const void *a, const void *b)
{
	const struct place *first = a, *second = b;

	if (first->library != second->library)
		return first->library - second->library;
	return strcmp(first->file, second->file) ?: first->line - second->line;
}

static void print_sources(FILE *out, const struct diagnosis *diagnosis, int width)
{
	static struct place places[EVENTS_MAX];
	size_t count = 0;

	for (size_t i = 0; i < diagnosis->length; i++)
		if (diagnosis->lines[i].place.file)
			places[count++] = diagnosis->lines[i].place;
	qsort(places, count, sizeof(*places), compare_places);

	for (size_t i = 0; i < count; i++) {
		const char *source = source_at(places[i]);

		if (source && (!i || compare_places(&places[i - 1], &places[i])))
			fprintf(out, "%s  %-*s  %s\n", i ? "" : "\n", width, label(places[i]),
				source);
	}
}

/* Indent each thread differently, so that context switches are easy to see. */
static int indent_of(const struct diagnosis *diagnosis, unsigned int thread)
{
	struct thread_set shown = { 0 };
	int before = 0;

	if (!found->schedule.program)
		return 4 * (int)thread;
	for (size_t i = 0; i < diagnosis->length; i++)
		set_add(&shown, diagnosis->lines[i].event->thread);
	for_each_member(each, &shown)
		before += each < thread;
	return 2 * (before % INDENTS_MAX);
}

static void print_steps(FILE *out, const struct diagnosis *diagnosis)
{
	int width = 0;

	for (size_t i = 0; i < diagnosis->length; i++)
		if ((int)strlen(label(diagnosis->lines[i].place)) > width)
			width = (int)strlen(label(diagnosis->lines[i].place));

	for (size_t i = 0; i < diagnosis->length; i++) {
		const struct step_line *line = &diagnosis->lines[i];

		fprintf(out, "%s%4zu  %-*s  %*s", i ? "" : "\n", i + 1, width, label(line->place),
			indent_of(diagnosis, line->event->thread), "");
		if (line->event->kind != EVENT_GAP)
			fprintf(out, "%s ", thread_name(line->event->thread));
		fprintf(out, "%s\n", line->text);
	}
	if (*diagnosis->explanation)
		fprintf(out, "\n%s\n", text_wrap(diagnosis->explanation, WIDTH, 0));
	print_sources(out, diagnosis, width);
}

static void print_fault(FILE *out, const struct report *report, const struct diagnosis *diagnosis)
{
	fprintf(out, "FAULT %s: %s\n", options->file, diagnosis->title);
	print_steps(out, diagnosis);
	if (diagnosis->schedule)
		fprintf(out, "\nTo run this schedule again, add: --replay %s\n",
			diagnosis->schedule);
	print_outcomes(out, report);
}

static json_t *json_line(const struct step_line *line)
{
	json_t *json = json_pack("{s:o, s:o}", "thread",
				 command_json_text(thread_name(line->event->thread)), "text",
				 command_json_text(line->text));

	if (line->place.file)
		json_object_update_new(json,
				       json_pack("{s:o, s:i, s:o}", "file",
						 command_json_text(basename(line->place.file)),
						 "line", line->place.line, "source",
						 json_or_null(source_at(line->place))));
	return json;
}

static json_t *json_steps(const struct diagnosis *diagnosis)
{
	json_t *lines = json_array();

	for (size_t i = 0; i < diagnosis->length; i++)
		json_array_append_new(lines, json_line(&diagnosis->lines[i]));
	return lines;
}

/* @replayed has the steps of a program's --replay, and is otherwise NULL. */
int verdict_passed(const struct report *report, const struct diagnosis *replayed)
{
	if (options->json && replayed) {
		print_json("pass", json_pack("{s:o}", "story", json_steps(replayed)));
	} else if (options->json) {
		print_json("pass", options->request.program ? json_coverage(report) :
							      json_lock_pass(report));
	} else if (options->request.replay) {
		printf("PASS %s: no fault on that one schedule\n", options->file);
		if (replayed)
			print_steps(stdout, replayed);
	} else if (options->request.program) {
		print_coverage(report, options->file);
		print_outcomes(stdout, report);
	} else {
		print_lock_pass(report);
	}
	return EXIT_PASSED;
}

int verdict_fault(const struct report *report, const struct diagnosis *diagnosis)
{
	char *printed = NULL;
	json_t *fields;
	size_t size;
	FILE *out;

	if (!options->json) {
		print_fault(stdout, report, diagnosis);
		return EXIT_FAULT;
	}

	out = need_memory(open_memstream(&printed, &size));
	print_fault(out, report, diagnosis);
	fclose(out);
	fields = json_pack("{s:s, s:s, s:o, s:o, s:o, s:o}", "fault", diagnosis->fault, "message",
			   diagnosis->title, "explanation",
			   command_json_text(diagnosis->explanation), "story",
			   json_steps(diagnosis), "schedule", json_or_null(diagnosis->schedule),
			   "text", json_or_null(printed));
	if (report->outcomes.count)
		json_object_update_new(fields, json_coverage(report));
	print_json("fault", fields);
	return EXIT_FAULT;
}
