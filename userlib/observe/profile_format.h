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
#define STORE_MEMFD "tutex-ledger" /* libtutex 0.1.0 finds it too, and refuses its size */

#define STORE_RECORDS (1U << 19)
#define STORE_SLOTS (2 * STORE_RECORDS)
#define STORE_WORDS (1U << 24)

#define STACK_FRAMES_MAX 64
#define TASKS_MAX (1U << 17)
#define HELD_MAX 64
#define GRAPH_LOCKS_MAX (1U << 20)
#define GRAPH_ORDERS_MAX (1U << 21)

/* The reasons why something went unrecorded. */
enum limit_reached {
	LIMIT_STORE,
	LIMIT_LOCKS,
	LIMIT_FRAMES,
	LIMIT_TASKS,
	LIMIT_HELD,
	LIMIT_GRAPH,
	LIMIT_FORK,
	LIMITS
};

enum record_type {
	RECORD_FILE, /* a path, with its zero byte */
	RECORD_STACK, /* locations, innermost first. @count is how many cycles it has closed */
	RECORD_LOCK, /* a struct lock_record, of which only the key counts in @size */
	RECORD_SITE, /* a struct site. @ns and @count are its totals */
	RECORD_TASK, /* a thread or a fiber. While it waits, @count is the site and @ns the start */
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

struct lock_key {
	struct location lock; /* all zeroes if it stands for all the locks that found no room */
	uint32_t process;
	uint32_t origin; /* if it is in no file: the stack that created it, or else first used it */
	uint32_t was_created;
	uint32_t kind;
};

struct timed_hold {
	uint64_t since_ns; /* 0 if it is not timed */
	uint32_t skipped,
		skipped_us; /* the holds since the last sample, and how long ago that was */
	uint32_t lock;
	uint32_t zero;
};

/* blame.h explains these. */
struct lock_waiters {
	uint64_t awaited_since_ns; /* since when the present hold has had waiters, or 0 */
	uint64_t uncharged_ns, counted_to_ns;
	uint64_t unseen_ns; /* waiting with nobody to blame */
	uint64_t released_ns;
	uint64_t blocker_held_ns, blocker_ended_ns;
	uint32_t blocker; /* a site */
	uint32_t blocked; /* how many of its waiters remain */
	uint32_t count;
	uint32_t zero;
};

struct lock_record {
	struct lock_key key;
	uint64_t acquisitions;
	uint32_t is_watched; /* the present hold is timed, or has waiters */
	uint32_t guard; /* of all that follows, but the last three */
	struct timed_hold hold;
	struct lock_waiters waiters;
	uint64_t contended, wait_ns, longest_wait_ns, hold_ns, longest_hold_ns;
	uint64_t returns,
		signals; /* a semaphore's releases: by a task that took it, and by others */
	uint64_t lives; /* how many locks have had this key, one after another */
};

enum role {
	ROLE_BLOCKED, /* the stack waited */
	ROLE_BLAMED, /* others waited for the section that ends at the stack */
	ROLE_HELD, /* that section held the lock */
	ROLES
};

struct site {
	uint32_t lock, stack, role;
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
	uint64_t ns, count;
	uint64_t body[];
};

struct profile_store {
	uint64_t period_ns; /* these two are set by the command */
	uint32_t wants_holds;
	uint32_t processes;
	uint64_t words_used;
	uint32_t records;
	uint32_t reports; /* cycle and rank records */
	uint32_t saw_a_lock;
	uint32_t limits; /* a bit for each that was reached */
	uint32_t slots[STORE_SLOTS]; /* a hash table of record numbers, with 0 for none */
	uint64_t words[STORE_WORDS]; /* record number N starts at words[N - 1] */
	struct lock_record margin; /* so that any body can be read, even if its size is false */
};

static inline struct record *store_record(struct profile_store *store, uint32_t number)
{
	return (struct record *)&store->words[number - 1];
}

static inline struct lock_record *store_lock(struct profile_store *store, uint32_t number)
{
	return (struct lock_record *)store_record(store, number)->body;
}

#endif /* TUTEX_PROFILE_FORMAT_H */
