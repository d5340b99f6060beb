// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A strict reader of docs/recording.md. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/support.h"
#include "recording.h"

static json_t *tutex, *events, *lanes;
static json_t *open_things; /* from a name to the stack of what is open under it */
static char folder[32];
char recording_file[64];

static const char *text(const json_t *object, const char *field)
{
	return json_string_value(json_object_get(object, field)) ?: "";
}

static long number(const json_t *object, const char *field)
{
	return json_integer_value(json_object_get(object, field));
}

static double time_of(const json_t *event)
{
	return json_number_value(json_object_get(event, "ts"));
}

static bool is(const json_t *object, const char *field, const char *value)
{
	return !strcmp(text(object, field), value);
}

/* The rules */

static __attribute__((format(printf, 1, 2))) json_t *stack(const char *format, ...)
{
	char name[64];
	va_list args;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	if (!json_object_get(open_things, name))
		json_object_set_new(open_things, name, json_array());
	return json_object_get(open_things, name);
}

static void open_or_close(json_t *opened, bool opens, json_t *event, const char *same)
{
	size_t top = json_array_size(opened) - 1;

	if (opens) {
		json_array_append(opened, event);
		return;
	}
	must(json_array_size(opened));
	must(json_equal(json_object_get(json_array_get(opened, top), same),
			json_object_get(event, same)));
	/* Of events at one time, Perfetto takes each E first. */
	must(!is(event, "ph", "E") || time_of(event) > time_of(json_array_get(opened, top)));
	json_array_remove(opened, top);
}

static void check_pairing(json_t *event)
{
	json_t *args = json_object_get(event, "args");

	if (is(event, "ph", "B") || is(event, "ph", "E"))
		open_or_close(stack("lane %ld", number(event, "tid")), is(event, "ph", "B"), event,
			      "name");
	if (is(event, "cat", "hold"))
		open_or_close(stack("hold %s", text(event, "id")), is(event, "ph", "b"), event,
			      "name");
	if (is(event, "cat", "wake"))
		open_or_close(stack("arrow %s", text(event, "bind_id")), is(event, "name", "wake"),
			      event, "woken");
	if (is(event, "name", "enqueue") || is(event, "name", "dequeue"))
		open_or_close(stack("queue %ld %ld", number(args, "key"), number(args, "tid")),
			      is(event, "name", "enqueue"), event, "cat");
}

/* Reading */

static json_t *lane_name(const json_t *holder)
{
	char tid[16];

	snprintf(tid, sizeof(tid), "%ld", number(holder, "tid"));
	must(json_object_get(lanes, tid));
	return json_object_get(lanes, tid);
}

static json_t *item(const char *table, const json_t *args, const char *index)
{
	json_t *found = json_array_get(json_object_get(tutex, table), number(args, index));

	must(found);
	return found;
}

static void flatten(json_t *event)
{
	json_t *args = json_object_get(event, "args"), *holder = args;

	if (json_object_get(event, "tid"))
		json_object_set(event, "lane", lane_name(event));
	if (json_object_get(args, "tid"))
		json_object_set(event, "whom", lane_name(args));
	if (is(event, "cat", "wake"))
		json_object_set(event, "woken",
				json_object_get(is(event, "name", "wake") ? args : event, "tid"));
	if (json_object_get(args, "key")) {
		holder = item("keys", args, "key");
		json_object_set(event, "table", json_object_get(holder, "table"));
	}
	if (json_object_get(holder, "lock")) {
		json_t *lock = item("locks", holder, "lock");

		json_object_set(event, "lock", json_object_get(lock, "name"));
		json_object_set(event, "kind", json_object_get(lock, "kind"));
	}
	if (json_object_get(args, "site")) {
		json_t *site = item("sites", args, "site"),
		       *source = json_object_get(site, "source");

		json_object_set(event, "function", json_object_get(site, "function"));
		json_object_set(event, "caller",
				json_array_get(json_object_get(site, "callers"), 0));
		json_object_set(event, "code",
				json_array_get(json_object_get(source, "lines"),
					       number(site, "line") - number(source, "first")));
	}
	json_object_update_missing(event, args);
}

static void add_lane(const json_t *event)
{
	char tid[16];

	snprintf(tid, sizeof(tid), "%ld", number(event, "tid"));
	json_object_set(lanes, tid, json_object_get(json_object_get(event, "args"), "name"));
}

static void read_file(void)
{
	json_t *file = json_load_file(recording_file, JSON_REJECT_DUPLICATES, NULL), *event;
	double last = 0;
	size_t i;

	must(file);
	tutex = json_object_get(json_object_get(file, "metadata"), "tutex");
	events = json_object_get(file, "traceEvents");
	must(number(tutex, "format") == 1 && json_is_array(events));
	lanes = json_object();
	open_things = json_object();

	json_array_foreach(events, i, event) {
		if (is(event, "ph", "M")) {
			if (is(event, "name", "thread_name"))
				add_lane(event);
			json_object_update_missing(event, json_object_get(event, "args"));
			continue;
		}
		must(time_of(event) >= last);
		last = time_of(event);
		flatten(event);
		check_pairing(event);
	}
	must(last <= json_number_value(json_object_get(tutex, "duration")));
}

void remove_file(void)
{
	unlink(recording_file);
	rmdir(folder);
}

void choose_file(void)
{
	strcpy(folder, "/tmp/tutex record XXXXXX");
	must(mkdtemp(folder));
	snprintf(recording_file, sizeof(recording_file), "%s/a recording", folder);
	must(!setenv("FILE", recording_file, true));
}

const struct outcome *record(const char *arguments)
{
	const struct outcome *outcome;
	char line[512];

	snprintf(line, sizeof(line), "exec tutex record -o \"$FILE\" %s", arguments);
	outcome = shell(line);
	read_file();
	return outcome;
}

/* Asking */

static json_t *parse(const char *format, va_list args)
{
	json_t *pattern;
	char source[256];

	vsnprintf(source, sizeof(source), format, args);
	for (char *quote; (quote = strchr(source, '\''));)
		*quote = '"';
	pattern = json_loads(source, 0, NULL);
	must(pattern);
	return pattern;
}

static bool matches(const json_t *object, json_t *pattern)
{
	const char *field;
	json_t *value;

	json_object_foreach(pattern, field, value) {
		const json_t *actual = json_object_get(object, field);

		if (json_is_object(value) ? !matches(actual, value) : !json_equal(actual, value))
			return false;
	}
	return true;
}

int count(const char *pattern, ...)
{
	json_t *wanted, *event;
	va_list args;
	int found = 0;
	size_t i;

	va_start(args, pattern);
	wanted = parse(pattern, args);
	va_end(args);
	json_array_foreach(events, i, event)
		found += matches(event, wanted);
	return found;
}

bool says(const char *pattern, ...)
{
	json_t *wanted;
	va_list args;

	va_start(args, pattern);
	wanted = parse(pattern, args);
	va_end(args);
	return matches(tutex, wanted);
}

int unfinished(void)
{
	const char *name;
	json_t *opened;
	size_t total = 0;

	json_object_foreach(open_things, name, opened)
		total += json_array_size(opened);
	return (int)total;
}

long dropped(const char *from)
{
	return number(json_object_get(tutex, "dropped"), from);
}
