/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * tutex record, in the order in which things flow:
 *
 *     program.c   runs the program, and stops it
 *     journal.c   gathers the library's entries
 *     module.c    and the module's, from tracefs
 *     replay.c    goes through both in time order, and makes the recording's marks
 *     queues.c    those of the tables, and the arrows
 *     cast.c      the lanes, locks and keys that marks refer to
 *     metadata.c  what the file says of itself
 *     write.c     the file
 */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include <stdio.h>
#include <sys/types.h>

#include "../../userlib/observe/journal.h"
#include "../lib/command.h"
#include "store.h"

/* The module's events become entries too. @object is a struct key, and @value the waiter. */
enum module_type {
	MODULE_QUEUE_LAST = JOURNAL_TYPES,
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

	const char *backend;
	unsigned int buckets; /* 0 unless the module's events are recorded */
	time_t date;
	uint64_t start_ns, end_ns;
	enum ending ending;
	int status; /* as from waitpid(); of an interrupt, its signal */

	ARRAY(struct journal_entry) entries;
	uint32_t images; /* how many programs wrote to the journal */
	uint64_t library_dropped, module_dropped;
	bool cut_short; /* the journal was full at @end_ns */
};

/* program.c */

/* Run the program to its end, or until it is time to stop it. False if it could not start. */
bool program_run(struct run *run);

/* journal.c */
void journal_create(struct run *run);
void journal_ask_names(struct run *run);
void journal_collect(struct run *run);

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
