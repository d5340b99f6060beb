// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A counterexample as a recording. A step takes one microsecond. */
#include <inttypes.h>
#include <sys/param.h>

#include "../tools/lib/array.h"
#include "../tools/lib/recording.h"
#include "check.h"

#define PID 1
#define STATE_BYTES_MAX 512

struct lane {
	struct recording_lane id;
	bool waiting, asleep;
	size_t arrow; /* the id of the wake that it has yet to resume from, or 0 */
	size_t lock; /* that its current step uses */
	size_t key; /* that it sleeps on */
};

static struct lane lanes[THREADS_MAX];
static json_t *keys, *locks, *sources, *fields;
static size_t step;

/* The metadata comes first in the file, but is complete only after the last event. */
static ARRAY(struct recording_event) events;

#define ADD(what, who, ...)                                               \
	ARRAY_PUSH(&events, (struct recording_event){ .type = (what),     \
						      .ns = step * 1000,  \
						      .lane = &(who)->id, \
						      __VA_ARGS__ })

/* The index of @item in @array, which gets it if it is new. */
static size_t index_of(json_t *array, json_t *item)
{
	size_t index = 0;

	while (index < json_array_size(array) && !json_equal(json_array_get(array, index), item))
		index++;
	if (index == json_array_size(array))
		json_array_append(array, item);
	json_decref(item);
	return index;
}

static size_t lock_at(uint64_t address, const char *name)
{
	return index_of(locks,
			json_pack("{s:o, s:s, s:i, s:s}", "name", command_json_text(name), "kind",
				  "word", "pid", PID, "address", text("0x%" PRIx64, address)));
}

/* In a program, each object that is locked or waited for counts as a lock. */
static size_t lock_of(const struct event *event)
{
	if (!found->schedule.program)
		return lock_at(found->lock.start, "lock");
	if (event->address && (event->object || is_one_of(event, KIND(SLEEP) | KIND(AWAIT_UNIT))))
		return lock_at(event->address, name_of_object(event));
	return NO_INDEX;
}

static void begin_wait(struct lane *lane)
{
	if (lane->lock == NO_INDEX)
		return;
	if (!lane->waiting)
		ADD(MARK_WAIT, lane, .index = lane->lock);
	lane->waiting = true;
}

static void end_wait(struct lane *lane, const char *result)
{
	if (lane->waiting)
		ADD(MARK_WAIT_END, lane, .word = result);
	lane->waiting = false;
}

static size_t key_of(uint64_t address, const char *table, size_t lock)
{
	return index_of(keys,
			json_pack("{s:o, s:s, s:i, s:s, s:s, s:i, s:i}", "name",
				  command_json_text(name_of_word(address, sizeof(uint32_t))),
				  "table", table, "slot", 0, "space", "0x1", "offset",
				  text("0x%" PRIx64, address), "priority", 0, "lock", (int)lock));
}

static void enqueue(struct lane *lane, struct lane *waiter, uint64_t address, const char *table)
{
	waiter->key = key_of(address, table, waiter->lock);
	ADD(MARK_ENQUEUE, lane, .other = &waiter->id, .index = waiter->key);
}

static void dequeue(struct lane *lane, struct lane *waiter, const char *why)
{
	ADD(MARK_DEQUEUE, lane, .other = &waiter->id, .index = waiter->key, .word = why);
}

static void record_sleep(struct lane *lane, const struct event *event)
{
	begin_wait(lane);
	lane->asleep = true;
	ADD(MARK_SLEEP, lane, .index = lane->lock);
	enqueue(lane, lane, event->address, event->kind == EVENT_SLEEP ? "futex" : "sema");
}

static void record_resume(struct lane *lane, const struct event *event)
{
	const char *result = event->after == WAKEUP_SIGNAL ? "signal" : "woken";

	/* A program's steps are a selection, so the sleep may be missing. */
	if (!lane->asleep)
		return;
	lane->asleep = false;
	if (!lane->arrow)
		dequeue(lane, lane, "left");
	ADD(MARK_SLEEP_END, lane, .word = event->after == WAKEUP_TIMEOUT ? "timeout" : result);
	if (lane->arrow)
		ADD(MARK_WOKEN, lane, .number = lane->arrow);
	lane->arrow = 0;
	if (found->schedule.program)
		end_wait(lane, "acquired");
}

static void record_wake(struct lane *lane, const struct event *event, struct lane *woken)
{
	bool ticket = event->kind == EVENT_HAND_UNIT;

	if (event->kind == EVENT_REQUEUE) {
		dequeue(lane, woken, "requeue");
		enqueue(lane, woken, event->before, "futex");
		return;
	}
	woken->arrow = step * THREADS_MAX + (woken - lanes);
	dequeue(lane, woken, ticket ? "handoff" : "wake");
	ADD(MARK_WAKE, lane, .other = &woken->id, .number = woken->arrow, .ticket = ticket);
}

static void record_effects(struct lane *lane, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SPIN:
	case EVENT_BLOCK:
		begin_wait(lane);
		break;
	case EVENT_SLEEP:
	case EVENT_AWAIT_UNIT:
		record_sleep(lane, event);
		break;
	case EVENT_RESUME:
		record_resume(lane, event);
		break;
	case EVENT_WAKE:
	case EVENT_HAND_UNIT:
	case EVENT_REQUEUE:
		for_each_member(thread, &event->others)
			if (lanes[thread].asleep)
				record_wake(lane, event, &lanes[thread]);
		break;
	case EVENT_ENTER:
		end_wait(lane, "acquired");
		ADD(MARK_HOLD, lane, .index = lane->lock, .other = &lane->id,
		    .read = event->after == ROLE_READ);
		break;
	case EVENT_ACQUIRE:
	case EVENT_RELEASE:
		if (found->schedule.program && is_on_lock(event))
			ADD(event->kind == EVENT_ACQUIRE ? MARK_HOLD : MARK_HOLD_END, lane,
			    .index = lane->lock, .other = &lane->id,
			    .read = event->object == OBJECT_READ_LOCK);
		break;
	case EVENT_UNLOCK:
		ADD(MARK_HOLD_END, lane, .other = &lane->id);
		break;
	case EVENT_GIVE_UP:
	case EVENT_CALL:
	case EVENT_RETURN:
		end_wait(lane, "gave up");
		break;
	}
}

/* Returns the name under which the recording has the text of @path. */
static json_t *add_source(const char *path)
{
	json_t *name = command_json_text(basename(path));
	const char *key = json_string_value(name), *problem;

	if (!json_object_get(sources, key))
		json_object_set_new(sources, key,
				    command_json_text(text_of_source(path, &problem) ?: ""));
	return name;
}

/* The lock's fields are the parts of it that the steps use. */
static void add_field(const struct event *event)
{
	json_t *field = json_pack("{s:o, s:i, s:i}", "name",
				  command_json_text(name_of_word(event->address, event->size)),
				  "shift", 8 * (int)(event->address - found->lock.start), "width",
				  8 * event->size);
	bool known = false;

	for (size_t i = 0; i < json_array_size(fields); i++)
		known |= json_equal(json_array_get(fields, i), field);
	if (!known)
		json_array_append(fields, field);
	json_decref(field);
}

/* The lock's bytes after @event, as one little-endian number. NULL if it does not access them. */
static json_t *state_after(const struct event *event)
{
	static uint8_t bytes[STATE_BYTES_MAX]; /* a lock starts zeroed */
	size_t size = MIN(found->lock.size, sizeof(bytes));
	uint64_t offset = event->address - found->lock.start;
	bool changes = event->kind == EVENT_WRITE || event->kind == EVENT_UPDATE ||
		       event->kind == EVENT_TAKE_UNIT || event->kind == EVENT_ADD_UNIT;
	char digits[2 * sizeof(bytes) + 1];

	if ((!changes && event->kind != EVENT_READ) || offset >= size ||
	    event->size > size - offset)
		return NULL;

	add_field(event);
	if (changes && !event->unfinished)
		memcpy(bytes + offset, &event->after, event->size);
	for (size_t i = 0; i < size; i++)
		snprintf(digits + 2 * i, 3, "%02x", bytes[size - 1 - i]);
	return json_sprintf("0x%s", digits);
}

static void record_step(const struct step_line *line, bool last)
{
	const struct event *event = line->event;
	struct lane *lane = &lanes[event->thread];
	json_t *more = json_pack("{s:o, s:o*, s:o*}", "text", command_json_text(line->text),
				 "fault", last ? json_true() : NULL, "state", state_after(event));

	if (line->place.file)
		json_object_update_new(more,
				       json_pack("{s:o, s:i}", "file", add_source(line->place.file),
						 "line", line->place.line));
	if (!lane->asleep)
		lane->lock = lock_of(event);
	ADD(MARK_STEP, lane, .index = lane->lock, .more = more);
	record_effects(lane, event);
}

static json_t *metadata_of(const struct diagnosis *diagnosis)
{
	json_t *verdict = json_pack("{s:s, s:o}", "fault", diagnosis->fault, "text",
				    command_json_text(diagnosis->explanation));

	return json_pack("{s:i, s:s, s:s, s:i, s:o, s:{s:o}, s:o, s:o, s:o}", "format",
			 RECORDING_FORMAT, "source", "check", "clock", "steps", "duration",
			 (int)step, "locks", locks, "kinds", "word", fields, "keys", keys,
			 "verdict", verdict, "sources", sources);
}

void record_counterexample(const char *path, const struct diagnosis *diagnosis)
{
	FILE *file = fopen(path, "we");
	struct recording recording;

	if (!file)
		command_fail("cannot write %s: %m", path);
	keys = json_array();
	locks = json_array();
	sources = json_object();
	fields = json_array();
	for (unsigned int i = 0; i < THREADS_MAX; i++)
		lanes[i].id = (struct recording_lane){ PID, PID + 1 + i };
	for (step = 1; step <= diagnosis->length; step++)
		record_step(&diagnosis->lines[step - 1], step == diagnosis->length);

	recording = recording_begin(file, metadata_of(diagnosis));
	recording_name_process(&recording, &lanes[0].id, "tutex check");
	for (unsigned int i = 0; i < found->threads; i++)
		recording_name_lane(&recording, &lanes[i].id, thread_name(i), false);
	for (size_t i = 0; i < events.count; i++)
		recording_add(&recording, &events.at[i]);
	recording_end(&recording);
	if (ferror(file) || fclose(file))
		command_fail("cannot write %s: %m", path);
}
