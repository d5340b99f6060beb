/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The event log: memory that `tutex record` owns, and that every process under
 * it maps and appends to. What is written there survives any crash, so a
 * program never has to flush. Its layout is the same for 32-bit programs.
 *
 * Events go into a ring, where new ones replace the oldest. But a hang may have
 * begun long ago, so the entry that begins a hold or a wait is pinned until that
 * ends, and writers step over it. Names have an area of their own, before the ring.
 */
#ifndef TUTEX_EVENT_LOG_H
#define TUTEX_EVENT_LOG_H

#include "observer.h"

/* libtutex 0.1.0 looks for these two names too: see struct event_log. */
#define EVENT_LOG_VARIABLE "TUTEX_JOURNAL"
#define EVENT_LOG_MEMFD "tutex-journal-1"

/* The profile store that holds the entries' stacks. */
#define STACKS_VARIABLE "TUTEX_STACKS"

#define CONTENDED_SLOTS (1U << 20)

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
	uint32_t fiber; /* the one that the thread was running: fiber_id(), or 0 */
	uint32_t stack; /* a record of the store, or 0 */
	uint8_t type; /* written last, so 0 if the writer was killed halfway */
	uint8_t kind : 4;
	uint8_t shared : 1; /* of TUTEX_ON_WAKE */
	uint8_t timed : 1;
	uint8_t pinned;
	uint8_t out_of_order; /* it may be older than the entries around it */
};

struct event_log {
	/* The observers of libtutex 0.1.0 count themselves here, and find their log full. */
	uint64_t old_claimed;
	uint32_t old_images;

	/* Set by the command. */
	uint32_t name_slots, ring_slots;
	uint32_t only_contended;
	uint32_t closed; /* the recording has ended */

	uint32_t images;
	uint32_t backend; /* the one that was last slept on, or 0 */
	uint8_t padding[28];

	/* These change all the time, so they have their own cache line. */
	uint64_t names_claimed, ring_claimed;
	uint64_t stepped_over; /* claims of the ring that found a pinned entry */
	uint8_t more_padding[40];

	uint8_t contended[CONTENDED_SLOTS]; /* by the hash of a lock's address */
	struct log_entry entries[]; /* the names, and then the ring */
};

/* Fibers are more than 64 bytes apart. */
static inline uint32_t fiber_id(uint64_t address)
{
	return address >> 6;
}

#endif /* TUTEX_EVENT_LOG_H */
