// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A story as a recording, in the format of docs/recording.md. Each step is one tick. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "check.h"

#define PID 1

/* What a lane is in the middle of. */
struct lane {
	bool waiting, arrow_due;
	size_t arrow, key;
};

static const struct counterexample *found;
static struct lane lanes[THREADS_MAX];
static json_t *events, *keys;
static size_t now;

static int tid_of(unsigned int thread)
{
	return PID + 1 + (int)thread;
}

static json_t *emit(const char *phase, const char *category, const char *name, unsigned int thread,
		    json_t *args)
{
	json_t *event = json_pack("{s:s, s:s, s:s, s:i, s:i, s:i, s:o}", "ph", phase, "name", name,
				  "cat", category, "pid", PID, "tid", tid_of(thread), "ts",
				  (int)now, "args", args);

	json_array_append_new(events, event);
	return event;
}

/* Arguments that name the lock, and perhaps one thing more. */
static json_t *about_lock(const char *name, const char *value)
{
	json_t *args = json_pack("{s:i}", "lock", 0);

	if (name)
		json_object_set_new(args, name, json_string(value));
	return args;
}

static void emit_hold(const char *phase, const struct event *event)
{
	json_t *args = about_lock(NULL, NULL);

	if (event->kind == EVENT_ENTER && event->after == ROLE_READ)
		json_object_set_new(args, "read", json_true());
	json_object_set_new(emit(phase, "hold", "lock", event->thread, args), "id",
			    json_sprintf("0:%d", tid_of(event->thread)));
}

/* A wait begins when a thread is first seen to spin or sleep. */
static void begin_wait(unsigned int thread)
{
	if (!lanes[thread].waiting)
		emit("B", "lock", "wait", thread, about_lock(NULL, NULL));
	lanes[thread].waiting = true;
}

static void end_wait(unsigned int thread, const char *result)
{
	if (lanes[thread].waiting)
		emit("E", "lock", "wait", thread, about_lock("result", result));
	lanes[thread].waiting = false;
}

static size_t key_of(uint64_t address, const char *table)
{
	json_t *key = json_pack("{s:o, s:s, s:i, s:s, s:s, s:i, s:i}", "name",
				command_json_text(name_of_word(found, address, sizeof(uint32_t))),
				"table", table, "slot", 0, "space", "0x1", "offset",
				text("0x%" PRIx64, address), "priority", 0, "lock", 0);
	size_t index = 0;

	while (index < json_array_size(keys) && !json_equal(json_array_get(keys, index), key))
		index++;
	if (index == json_array_size(keys))
		json_array_append(keys, key);
	json_decref(key);
	return index;
}

/* @thread puts @waiter in its queue or, for some reason @why, takes it out. */
static void emit_queue(unsigned int thread, unsigned int waiter, const char *why)
{
	emit("i", "table", why ? "dequeue" : "enqueue", thread,
	     json_pack("{s:i, s:i, s:i, s:s*}", "key", (int)lanes[waiter].key, "pid", PID, "tid",
		       tid_of(waiter), "why", why));
}

static void emit_arrow(const char *name, const char *flow, unsigned int thread, size_t arrow,
		       json_t *args)
{
	json_object_update_new(emit("X", "wake", name, thread, args),
			       json_pack("{s:i, s:s, s:b}", "dur", 0, "bind_id",
					 text("0x%zx", arrow), flow, true));
}

static void record_sleep(const struct event *event)
{
	begin_wait(event->thread);
	emit("B", "lock", "sleep", event->thread, about_lock(NULL, NULL));
	lanes[event->thread].key = key_of(event->address,
					  event->kind == EVENT_SLEEP ? "futex" : "sema");
	emit_queue(event->thread, event->thread, NULL);
}

static void record_resume(const struct event *event)
{
	struct lane *lane = &lanes[event->thread];
	const char *result = event->after == WAKEUP_SIGNAL ? "signal" : "woken";

	if (!lane->arrow_due)
		emit_queue(event->thread, event->thread, "left");
	emit("E", "lock", "sleep", event->thread,
	     about_lock("result", event->after == WAKEUP_TIMEOUT ? "timeout" : result));
	if (lane->arrow_due)
		emit_arrow("woken", "flow_in", event->thread, lane->arrow, about_lock(NULL, NULL));
	lane->arrow_due = false;
}

static void record_wake(const struct event *event, unsigned int woken)
{
	bool ticket = event->kind == EVENT_HAND_UNIT;
	json_t *args;

	if (event->kind == EVENT_REQUEUE) {
		emit_queue(event->thread, woken, "requeue");
		lanes[woken].key = key_of(event->before, "futex");
		emit_queue(event->thread, woken, NULL);
		return;
	}

	args = json_pack("{s:i, s:i, s:i}", "lock", 0, "pid", PID, "tid", tid_of(woken));
	if (ticket)
		json_object_set_new(args, "ticket", json_true());
	lanes[woken].arrow = now * THREADS_MAX + woken;
	lanes[woken].arrow_due = true;
	emit_queue(event->thread, woken, ticket ? "handoff" : "wake");
	emit_arrow("wake", "flow_out", event->thread, lanes[woken].arrow, args);
}

static void record_effects(const struct event *event)
{
	switch (event->kind) {
	case EVENT_SPIN:
		begin_wait(event->thread);
		break;
	case EVENT_SLEEP:
	case EVENT_AWAIT_UNIT:
		record_sleep(event);
		break;
	case EVENT_RESUME:
		record_resume(event);
		break;
	case EVENT_WAKE:
	case EVENT_HAND_UNIT:
	case EVENT_REQUEUE:
		for (unsigned int thread = 0; thread < THREADS_MAX; thread++)
			if (event->after >> thread & 1)
				record_wake(event, thread);
		break;
	case EVENT_ENTER:
		end_wait(event->thread, "acquired");
		emit_hold("b", event);
		break;
	case EVENT_UNLOCK:
		emit_hold("e", event);
		break;
	case EVENT_GIVE_UP:
	case EVENT_CALL:
	case EVENT_RETURN:
		end_wait(event->thread, "gave up");
		break;
	}
}

static void record_step(const struct story_line *line, bool last, json_t *sources)
{
	const struct event *event = line->event;
	json_t *args = json_pack("{s:o, s:i}", "text", command_json_text(line->text), "lock", 0);
	bool changes = event->kind == EVENT_WRITE || event->kind == EVENT_UPDATE;

	if (line->place.file) {
		json_t *name = command_json_text(basename(line->place.file));
		const char *key = json_string_value(name), *problem;

		if (!json_object_get(sources, key))
			json_object_set_new(sources, key,
					    command_json_text(
						    text_of_source(line->place.file, &problem) ?:
												 ""));
		json_object_update_new(args, json_pack("{s:o, s:i}", "file", name, "line",
						       line->place.line));
	}
	if (changes && !event->unfinished && event->address == found->lock.start)
		json_object_set_new(args, "state", json_sprintf("0x%" PRIx64, event->after));
	if (last)
		json_object_set_new(args, "fault", json_true());
	emit("i", "check", "step", event->thread, args);
	record_effects(event);
}

static bool write_file(const char *path, json_t *metadata)
{
	FILE *file = fopen(path, "we");
	bool failed;

	if (!file)
		return false;

	fputs("{\"metadata\":", file);
	json_dumpf(metadata, file, JSON_COMPACT);
	fputs(",\n\"traceEvents\":[", file);
	for (size_t i = 0; i < json_array_size(events); i++) {
		fputs(i ? ",\n" : "\n", file);
		json_dumpf(json_array_get(events, i), file, JSON_COMPACT);
	}
	fputs("\n]}\n", file);
	failed = ferror(file);
	return !fclose(file) && !failed;
}

void recording_write(const char *path, const struct counterexample *counterexample,
		     const struct story *story)
{
	json_t *sources = json_object(), *metadata;

	found = counterexample;
	events = json_array();
	keys = json_array();
	emit("M", "__metadata", "process_name", 0, json_pack("{s:s}", "name", "tutex check"));
	for (uint32_t thread = 0; thread < found->schedule.bounds.threads; thread++)
		emit("M", "__metadata", "thread_name", thread,
		     json_pack("{s:s}", "name", text("%c", thread_name(thread))));
	for (now = 1; now <= story->length; now++)
		record_step(&story->lines[now - 1], now == story->length, sources);

	metadata = json_pack(
		"{s:{s:i, s:s, s:s, s:i, s:[{s:s, s:s, s:i, s:s}], s:o, s:{s:s, s:o}, s:o}}",
		"tutex", "format", RECORDING_FORMAT, "source", "check", "clock", "steps",
		"duration", (int)now, "locks", "name", "lock", "kind", "word", "pid", PID,
		"address", text("0x%" PRIx64, found->lock.start), "keys", keys, "verdict", "fault",
		story->fault, "text", command_json_text(story->explanation), "sources", sources);
	if (!write_file(path, metadata))
		verdict_unchecked("system", text("cannot write %s: %s", path, strerror(errno)),
				  NULL);
}
