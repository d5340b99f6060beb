/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What `tutex profile` and `tutex order` agree on with the library.
 *
 * A profile store is memory that the command shares with every process of the run, so
 * what is written there survives a crash. It is a set of records that only
 * grows. Equal records are stored once, and refer to each other by number.
 * The layout is the same for 32-bit and 64-bit programs.
 */
#ifndef TUTEX_PROFILE_FORMAT_H
#define TUTEX_PROFILE_FORMAT_H

#include <stdint.h>

/* The variables by which the library finds a store. */
#define PROFILE_VARIABLE "TUTEX_PROFILE"
#define ORDER_VARIABLE "TUTEX_ORDER"
#define STORE_MEMFD "tutex-ledger" /* programs built with libtutex 0.1.0 look for this name */

#define STORE_RECORDS (1U << 19)
#define STORE_SLOTS (2 * STORE_RECORDS)
#define STORE_WORDS (1U << 24)

#define STACK_FRAMES_MAX 64
#define TASKS_MAX (1U << 17)
#define BUCKET_LOCKS 8
#define HELD_MAX 64
#define GRAPH_LOCKS_MAX (1U << 20)
#define GRAPH_ORDERS_MAX (1U << 21)

/* A sampled wait may stand for 2.5 waits, so counts are in fixed point. */
#define ONE_WAIT 1024

/* The reasons why something went unrecorded. */
enum limit_reached {
	LIMIT_STORE,
	LIMIT_SITES,
	LIMIT_FRAMES,
	LIMIT_TASKS,
	LIMIT_CONTENDED,
	LIMIT_HELD,
	LIMIT_GRAPH,
	LIMIT_FORK,
	LIMITS
};

enum record_type {
	RECORD_FILE, /* a path, with its zero byte */
	RECORD_STACK, /* locations, innermost first */
	RECORD_SITE, /* a struct site */
	RECORD_CYCLE, /* links, each of which asks for what the next one holds */
	RECORD_RANK, /* one link */
	RECORD_REPORTED /* a digest of the stacks of a cycle or rank record */
};

/* An address, in a form that is valid in any process. */
struct location {
	uint64_t address; /* as linked in @file, or the run-time address if @file is 0 */
	uint32_t file;
	uint32_t zero;
};

enum role {
	ROLE_BLOCKED, /* the stack waited */
	ROLE_UNLOCKED, /* others waited for the stack's unlock */
	ROLE_WAKING, /* no stack: the lock was free, but no waiter had taken it yet */
	ROLE_UNSEEN /* no stack: the wait ended with no unlock in that process */
};

struct site {
	struct location lock; /* all zeroes if there was no room to record the lock */
	uint32_t stack;
	uint16_t role;
	uint16_t kind;
};

/* Holding one lock, a task asked for another. */
struct link {
	struct location held, wanted;
	uint32_t held_stack; /* where it was taken, if it has a rank */
	uint32_t wanted_stack;
	uint32_t writer_stack; /* if only a writer can make @wanted block */
	uint32_t held_rank, wanted_rank;
	uint16_t held_kind, wanted_kind;
};

struct record {
	uint32_t type;
	uint32_t size; /* of @body, in bytes */
	uint64_t ns, waits; /* a site's totals */
	uint64_t body[];
};

struct profile_store {
	uint64_t period_ns; /* set by the command */
	uint64_t words_used;
	uint64_t open_waits;
	uint32_t records;
	uint32_t reports; /* cycle and rank records */
	uint32_t saw_a_lock;
	uint32_t limits; /* a bit for each that was reached */
	uint32_t slots[STORE_SLOTS]; /* a hash table of record numbers, with 0 for none */
	uint64_t words[STORE_WORDS]; /* record number N starts at words[N - 1] */
};

static inline struct record *store_record(struct profile_store *store, uint32_t number)
{
	return (struct record *)&store->words[number - 1];
}

#endif /* TUTEX_PROFILE_FORMAT_H */
