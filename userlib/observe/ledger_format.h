/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What `tutex profile` and `tutex order` agree on with the library.
 *
 * A ledger is memory that the command shares with every process of the run, so
 * what is written there outlives a crash. It is a set of records that only
 * grows. Equal records are stored once, and refer to each other by number.
 * The layout is the same for 32-bit and 64-bit programs.
 */
#ifndef TUTEX_LEDGER_FORMAT_H
#define TUTEX_LEDGER_FORMAT_H

#include <stdint.h>

/* The variables by which the library finds a ledger. */
#define PROFILE_VARIABLE "TUTEX_PROFILE"
#define ORDER_VARIABLE "TUTEX_ORDER"
#define LEDGER_MEMFD "tutex-ledger"

#define LEDGER_RECORDS (1U << 19)
#define LEDGER_SLOTS (2 * LEDGER_RECORDS)
#define LEDGER_WORDS (1U << 24)

#define STACK_FRAMES_MAX 64
#define TASKS_MAX (1U << 17)
#define BUCKET_CROWDS 8
#define HELD_MAX 64
#define GRAPH_LOCKS_MAX (1U << 20)
#define GRAPH_ORDERS_MAX (1U << 21)

/* A sampled wait may stand for 2.5 waits, so counts are in fixed point. */
#define ONE_WAIT 1024

/* The reasons why something went unrecorded. */
enum limit_reached {
	LIMIT_LEDGER,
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
	RECORD_STACK, /* places, innermost first */
	RECORD_SITE, /* a struct site */
	RECORD_CYCLE, /* links, each of which asks for what the next one holds */
	RECORD_RANK, /* one link */
	RECORD_REPORTED /* a digest of the stacks of a cycle or rank record */
};

/* An address, in terms that hold for any process. */
struct place {
	uint64_t address; /* as the file was linked; or with no file, as it was */
	uint32_t file;
	uint32_t zero;
};

enum role {
	ROLE_BLOCKED, /* the stack waited */
	ROLE_UNLOCKED, /* its unlock was waited for */
	ROLE_WAKING, /* no stack: the lock was free, but no waiter had taken it yet */
	ROLE_UNSEEN /* no stack: the wait ended with no unlock in that process */
};

struct site {
	struct place lock; /* all zeroes for those that there was no room to tell apart */
	uint32_t stack;
	uint16_t role;
	uint16_t kind;
};

/* Holding one lock, a task asked for another. */
struct link {
	struct place held, wanted;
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

struct ledger {
	uint64_t period_ns; /* set by the command */
	uint64_t words_used;
	uint64_t open_waits;
	uint32_t records;
	uint32_t reports; /* cycle and rank records */
	uint32_t saw_a_lock;
	uint32_t limits; /* a bit for each that was reached */
	uint32_t slots[LEDGER_SLOTS]; /* a hash table of record numbers, with 0 for none */
	uint64_t words[LEDGER_WORDS]; /* record number N starts at words[N - 1] */
};

static inline struct record *ledger_record(struct ledger *ledger, uint32_t number)
{
	return (struct record *)&ledger->words[number - 1];
}

#endif /* TUTEX_LEDGER_FORMAT_H */
