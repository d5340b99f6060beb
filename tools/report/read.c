// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Check and pack a recording. Jansson parses one event at a time, since a tree of them
 * all would take ten times the file's size. Only the two outer brackets are walked here.
 */
#include <ctype.h>
#include <errno.h>
#include <error.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/command.h"
#include "../lib/recording.h"
#include "../lib/text.h"
#include "event_text.h"
#include "findings.h"
#include "report.h"

#define MAX_EVENTS 20000000
#define MAX_SHAPES 2000000 /* with MAX_EVENTS, within the longest string of a browser */
#define MAX_MICROSECONDS 9e12 /* 104 days: the page counts nanoseconds in a double */

#define GZIP_FIRST_BYTE 0x1f

struct reader {
	FILE *file;
	const char *path;
	struct packed_recording *recording;
	FILE *events; /* writes recording->events, or NULL if there will be no page */
	struct event_text text;
	json_t *known; /* from the rest of an event's text to its shape */
	json_t *arrows; /* from each bind_id to its number */
	long long now; /* the last event's time, in nanoseconds */
	long count;
	bool has_events;
};

#define refuse(reader, format, ...) \
	error(EXIT_FAILURE, 0, "%s " format, (reader)->path, ##__VA_ARGS__)

static void refuse_syntax(const struct reader *reader, const char *problem)
{
	if (ferror(reader->file))
		error(EXIT_FAILURE, errno, "cannot read %s", reader->path);
	if (feof(reader->file))
		refuse(reader, "is truncated: it breaks off after event %ld", reader->count);
	refuse(reader, "is not valid JSON after event %ld: %s", reader->count, problem);
}

/* The next character that is not white space. */
static int peek(struct reader *reader)
{
	int next;

	do {
		next = getc_unlocked(reader->file);
	} while (isspace(next));
	return ungetc(next, reader->file);
}

static bool take(struct reader *reader, char wanted)
{
	return peek(reader) == (unsigned char)wanted && getc(reader->file);
}

static void expect(struct reader *reader, char wanted)
{
	char problem[] = "'?' expected";

	problem[1] = wanted;
	if (!take(reader, wanted))
		refuse_syntax(reader, problem);
}

static json_t *read_value(struct reader *reader)
{
	json_error_t problem;
	json_t *value = json_loadf(reader->file,
				   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL,
				   &problem);

	if (!value)
		refuse_syntax(reader, problem.text);
	return value;
}

static void skip_value(struct reader *reader)
{
	/* Jansson would consume the character that follows a number or a keyword. */
	if (!isalnum(peek(reader)) && peek(reader) != '-')
		json_decref(read_value(reader));
	else if (fscanf(reader->file, "%*[-+.0-9a-zE]") == EOF)
		refuse_syntax(reader, "a value expected");
}

static void read_metadata(struct reader *reader)
{
	json_t *metadata = read_value(reader);
	json_t *ours = json_object_get(metadata, "tutex");
	double format = json_number_value(json_object_get(ours, "format"));

	if (format < 1)
		refuse(reader, "is not a tutex recording: it has no metadata.tutex.format");
	if (format > RECORDING_FORMAT)
		refuse(reader, "is in format %g, and this tutex reads up to %d: use a newer tutex",
		       format, RECORDING_FORMAT);
	json_decref(reader->recording->metadata);
	reader->recording->metadata = json_incref(ours);
	json_decref(metadata);
}

/* The number of @key in @numbers. New keys are numbered in order, starting at @first. */
static size_t number_of_key(json_t *numbers, const char *key, size_t length, size_t first)
{
	size_t number = first + json_object_size(numbers);
	json_t *known = json_object_getn(numbers, key, length);

	if (known)
		return json_integer_value(known);
	if (json_object_setn_new_nocheck(numbers, key, length, json_integer((json_int_t)number)))
		error(EXIT_FAILURE, ENOMEM, "cannot hold the recording");
	return number;
}

static size_t number_of(json_t *numbers, const json_t *value, size_t first)
{
	char *text = need_memory(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
	size_t number = number_of_key(numbers, text, strlen(text), first);

	free(text);
	return number;
}

static bool is_name(const json_t *event)
{
	return !strcmp(json_string_value(json_object_get(event, "ph")), "M");
}

/* In nanoseconds. An event that only names a lane needs no time. */
static long long time_of(const struct reader *reader, const json_t *event)
{
	const json_t *ts = json_object_get(event, "ts");
	double microseconds = json_number_value(ts);

	if (!json_is_string(json_object_get(event, "ph")))
		refuse(reader, "is damaged: event %ld has no \"ph\"", reader->count);
	if (is_name(event))
		return reader->now;
	if (!json_is_number(ts) || microseconds < 0 || microseconds > MAX_MICROSECONDS)
		refuse(reader, "is damaged: event %ld has no \"ts\" from 0 to %g", reader->count,
		       MAX_MICROSECONDS);
	return (long long)(microseconds * 2000 + 1) / 2; /* to the nearest */
}

/* Faster than fprintf(). It writes backwards from @end, and returns the start. */
static char *prepend_number(char *end, unsigned long long number)
{
	do {
		*--end = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	*--end = ',';
	return end;
}

static void add_event(struct reader *reader, size_t shape, long long time, size_t arrow)
{
	char line[64], *end = line + sizeof(line), *start;

	if (time < reader->now)
		refuse(reader, "is damaged: event %ld is earlier than the one before",
		       reader->count);
	findings_add_event(shape, time);
	start = prepend_number(prepend_number(prepend_number(end, arrow), time - reader->now),
			       shape);
	start += reader->count == 1;
	reader->now = time;
	if (!reader->events)
		return;

	if (reader->count > MAX_EVENTS)
		refuse(reader, "has more than the %d events that a page can hold", MAX_EVENTS);
	if (shape >= MAX_SHAPES)
		refuse(reader, "has more than the %d distinct events that a page can hold",
		       MAX_SHAPES);
	fwrite_unlocked(start, 1, end - start, reader->events);
}

/* Returns its shape. */
static size_t add_parsed_event(struct reader *reader, json_t *event)
{
	size_t shapes = json_object_size(reader->recording->shapes), shape, arrow = 0;
	json_t *bind_id = json_object_get(event, "bind_id");
	long long time;

	reader->count++;
	time = time_of(reader, event);
	if (bind_id && reader->events)
		arrow = number_of(reader->arrows, bind_id, 1);
	json_object_del(event, "ts");
	json_object_del(event, "bind_id");
	shape = number_of(reader->recording->shapes, event, 0);
	if (shape == shapes)
		findings_add_shape(event);
	add_event(reader, shape, time, arrow);
	return shape;
}

static void add_new_text(struct reader *reader)
{
	const struct event_text *text = &reader->text;
	json_error_t problem;
	json_t *event = json_loadb(text->whole.at, text->whole.count, JSON_ALLOW_NUL, &problem);
	size_t shape;
	bool is_plain;

	if (!event)
		refuse_syntax(reader, problem.text);

	/* With another spelling of their names, Jansson may have found values that we did not. */
	is_plain = text->ns >= 0 && !text->arrow == !json_object_get(event, "bind_id");
	shape = add_parsed_event(reader, event);
	if (is_plain && text->ns == reader->now && !is_name(event))
		json_object_setn_new_nocheck(reader->known, text->rest.at, text->rest.count,
					     json_integer((json_int_t)shape));
	json_decref(event);
}

static void read_event(struct reader *reader)
{
	struct event_text *text = &reader->text;
	size_t arrow = 0;
	json_t *shape;

	if (peek(reader) != '{') {
		add_parsed_event(reader, read_value(reader)); /* which refuses it */
		return;
	}
	if (!event_text_read(text, reader->file))
		refuse_syntax(reader, "'}' expected");

	shape = json_object_getn(reader->known, text->rest.at, text->rest.count);
	if (!shape || text->ns < 0)
		return add_new_text(reader);

	reader->count++;
	if (text->arrow && reader->events)
		arrow = number_of_key(reader->arrows, text->arrow, text->arrow_length, 1);
	add_event(reader, json_integer_value(shape), text->ns, arrow);
}

/* Call @read_item for each item up to the bracket @close. */
static void read_items(struct reader *reader, char close, void (*read_item)(struct reader *))
{
	if (take(reader, close))
		return;
	do {
		read_item(reader);
	} while (take(reader, ','));
	expect(reader, close);
}

static void read_member(struct reader *reader)
{
	json_t *name = read_value(reader);

	if (!json_is_string(name))
		refuse_syntax(reader, "a name expected");
	expect(reader, ':');
	if (!strcmp(json_string_value(name), "metadata")) {
		read_metadata(reader);
	} else if (!strcmp(json_string_value(name), "traceEvents")) {
		expect(reader, '[');
		read_items(reader, ']', read_event);
		reader->has_events = true;
	} else {
		skip_value(reader);
	}
	json_decref(name);
}

/* Read the opening brace. UTF-16 starts with 0xfe or 0xff, or has zero bytes. */
static void read_opening(struct reader *reader)
{
	bool opened;
	int next;

	for (const char *mark = BYTE_ORDER_MARK; *mark && take(reader, *mark); mark++)
		;
	opened = take(reader, '{');
	next = peek(reader);

	if (next == 0 || next >= 0xfe)
		refuse(reader, "is not in UTF-8: convert it with iconv");
	if (opened)
		return;
	if (ferror(reader->file))
		error(EXIT_FAILURE, errno, "cannot read %s", reader->path);
	if (next == EOF)
		refuse(reader, "is empty");
	if (next == GZIP_FIRST_BYTE)
		refuse(reader, "is compressed: gunzip it");
	refuse(reader, "is not a tutex recording: it does not start as a JSON object");
}

static void read_document(struct reader *reader)
{
	read_opening(reader);
	read_items(reader, '}', read_member);
	if (!reader->recording->metadata)
		refuse(reader, "is not a tutex recording: it has no metadata.tutex");
	if (!reader->has_events)
		refuse(reader, "is damaged: it has no traceEvents");
	if (peek(reader) != EOF)
		refuse(reader, "is damaged: there is more after the recording's end");
}

void report_read(FILE *file, const char *path, bool for_page, struct packed_recording *recording)
{
	struct reader reader = {
		.file = file,
		.path = path,
		.recording = recording,
		.known = json_object(),
		.arrows = json_object(),
	};

	recording->shapes = json_object();
	if (for_page)
		reader.events =
			need_memory(open_memstream(&recording->events, &recording->events_size));
	read_document(&reader);
	if (for_page && (ferror(reader.events) || fclose(reader.events)))
		error(EXIT_FAILURE, ENOMEM, "cannot hold the recording");
	findings_finish(recording->metadata);

	json_decref(reader.known);
	json_decref(reader.arrows);
	free(reader.text.whole.at);
	free(reader.text.rest.at);
}
