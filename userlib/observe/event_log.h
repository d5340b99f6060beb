/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The event log: memory that `tutex record` owns, and that every process under
 * it maps and appends to. What is written there survives any crash, so a
 * program never has to flush. Its layout is the same for 32-bit programs.
 */
#ifndef TUTEX_EVENT_LOG_H
#define TUTEX_EVENT_LOG_H

#include "observer.h"

/* Programs built with libtutex 0.1.0 look for these two names. */
#define EVENT_LOG_VARIABLE "TUTEX_JOURNAL"
#define EVENT_LOG_MEMFD "tutex-journal-1" /* renumber it when the layout or an event changes */

/* An entry is a struct tutex_event, or one of these. An image is one exec() of a program. */
enum log_type {
	EVENT_LOG_TEXT = TUTEX_EVENT_TYPES, /* 16 bytes of the text for this thread's next entry */
	EVENT_LOG_FILE, /* image @object has loaded a file with the bias @value; the program is first */
	EVENT_LOG_THREAD, /* a thread's first entry, with its name: of image @object and pid @value */
	EVENT_LOG_NAME, /* its name, which may have changed */
	EVENT_LOG_EXIT,
	EVENT_LOG_TYPES
};

struct log_entry {
	uint64_t ns;
	union {
		struct {
			uint64_t object;
			uint64_t value; /* of TUTEX_ON_WAKE: how many it woke */
		};
		char text[16];
	};
	uint32_t tid;
	uint8_t type; /* written last, so 0 if the writer was killed halfway */
	uint8_t kind;
	uint16_t flags; /* of TUTEX_ON_WAKE */
};

struct event_log {
	uint64_t claimed; /* entries; those that did not fit were dropped */
	uint32_t images;
	uint32_t backend; /* the one that was last slept on, or 0 */
	uint8_t padding[48];
	struct log_entry entries[];
};

#endif /* TUTEX_EVENT_LOG_H */
