/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * tutex record, in the order in which data flows:
 *
 *     program.c   runs the program, and stops it
 *     event_log.c gathers the library's entries
 *     module.c    and the module's, from tracefs
 *     replay.c    goes through both in time order, and makes the recording's marks
 *     queues.c    makes the marks for queues and wakes
 *     entities.c  the lanes, locks and keys that marks refer to
 *     sites.c     the call sites that they refer to
 *     metadata.c  the file's metadata
 *     write.c     the file
 */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include <stdio.h>
#include <sys/types.h>

#include "../../userlib/observe/event_log.h"
#include "../lib/array.h"
#include "../lib/map.h"

/* The module's events become entries too. @object is a struct key, and @value the waiter. */
enum module_type {
	MODULE_QUEUE_LAST = EVENT_LOG_TYPES,
	MODULE_QUEUE_FIRST,
	MODULE_WAKE,
	MODULE_HANDOFF,
	MODULE_REQUEUE,
	MODULE_LEAVE,
	MODULE_TIMEOUT,
	MODULE_DROPPED /* @value is how many */
};

enum ending {
	ENDED_ITSELF,
	ENDED_BY_DURATION,
	ENDED_BY_INTERRUPT
};

struct run {
	char **command;
	uint64_t duration_ns; /* 0 for no limit */
	size_t max_events;
	bool only_contended;

	const char *backend;
	unsigned int buckets; /* 0 unless the module's events are recorded */
	time_t date;
	uint64_t start_ns, end_ns; /* of the recording */
	uint64_t skipped_ns; /* how long the program had run by @start_ns */
	enum ending ending;
	int status; /* as from waitpid(); of an interrupt, its signal */

	ARRAY(struct log_entry) entries;
	uint32_t images; /* how many programs wrote to the log */
	uint64_t library_dropped, module_dropped;
	bool saw_old_library; /* one of 0.1.0, which cannot write to this log */
};

/* program.c */

/* Run the program to its end, or until it is time to stop it. False if it could not start. */
bool program_run(struct run *run);

/* event_log.c */
void event_log_create(struct run *run);
void event_log_close(struct run *run);
void event_log_collect(struct run *run);

/* module.c. Unless module_start() succeeded, the other two do nothing. */
const char *module_start(struct run *run); /* NULL, or why not */
void module_collect(struct run *run);
void module_stop(struct run *run);

/* replay.c */
void replay(struct run *run);

/* metadata.c */
const char *describe_ending(const struct run *run);

/* write.c: returns how many events it wrote. */
size_t write_recording(FILE *file, const struct run *run);

#endif /* RECORD_RECORD_H */
