/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing a recording, for tutex record and tutex check. docs/recording.md has the format. */
#ifndef TOOLS_LIB_RECORDING_H
#define TOOLS_LIB_RECORDING_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The version that is written, and the newest that is read. */
#define RECORDING_FORMAT 1

#define NO_INDEX SIZE_MAX

enum mark_type {
	MARK_NONE, /* not written: a wake that woke nobody */
	MARK_HOLD,
	MARK_HOLD_END,
	MARK_WAIT,
	MARK_WAIT_END,
	MARK_SLEEP,
	MARK_SLEEP_END,
	MARK_WAKE,
	MARK_WOKEN,
	MARK_TAKE,
	MARK_GIVE,
	MARK_STARVING,
	MARK_FED,
	MARK_HANDOFF,
	MARK_TICKET,
	MARK_STATE,
	MARK_ENQUEUE,
	MARK_DEQUEUE,
	MARK_TIMEOUT,
	MARK_RUN,
	MARK_RUN_END,
	MARK_EXIT,
	MARK_STEP,
	MARK_DROPPED,
	MARK_TYPES
};

/* A thread or a fiber. */
struct recording_lane {
	int pid;
	uint32_t tid;
};

struct recording_event {
	enum mark_type type;
	uint64_t ns; /* from the start */
	const struct recording_lane *lane; /* NULL for MARK_DROPPED */
	const struct recording_lane *other; /* the holder, the woken, the waiter or the fiber */
	size_t index; /* in the metadata's keys for an enqueue or a dequeue, else in its locks */
	uint64_t number; /* a state, an arrow's id or a count */
	const char *word; /* the value of "result", "why" or "from" */
	bool has_state, read, ticket, inferred, front, timed, early;
	uint32_t site; /* its index in the metadata's sites plus 1, or 0 */
	json_t *more; /* an object of further arguments, or NULL */
};

struct recording {
	FILE *file;
	const char *comma; /* to go before the next event */
	json_t *lock_names; /* each already quoted as JSON */
};

/* For a reader: the type of an event with this "ph", "cat" and "name", or MARK_NONE. */
enum mark_type recording_type_of(const char *phase, const char *category, const char *name);

/* @metadata becomes metadata.tutex, and is freed. The caller checks @file for errors at the end. */
struct recording recording_begin(FILE *file, json_t *metadata);

void recording_name_process(struct recording *recording, const struct recording_lane *lane,
			    const char *name);
void recording_name_lane(struct recording *recording, const struct recording_lane *lane,
			 const char *name, bool is_fiber);

/* Events must be added in time order. */
void recording_add(struct recording *recording, const struct recording_event *event);
void recording_end(struct recording *recording);

#endif /* TOOLS_LIB_RECORDING_H */
