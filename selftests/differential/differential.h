/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The same operations run in two separate "worlds", each with its own memory and
 * sleeping threads. One world uses the module's ioctls, the other futex(2).
 */
#ifndef TUTEX_DIFFERENTIAL_H
#define TUTEX_DIFFERENTIAL_H

#include <limits.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "../support/device.h"

#define SLEEPERS 12
#define OP_WORDS 6

/* Where a word can be. */
enum place {
	/* Each of these is memory of its own, which the test can store to. */
	ANONYMOUS,
	ANONYMOUS_NEIGHBOUR,
	SHARED_ANONYMOUS,
	IN_FILE,
	IN_FILE_NEIGHBOUR,
	COPY, /* a private mapping of the file, since written to */
	CELLS,
	/* These are IN_FILE by other addresses. */
	ALIAS = CELLS,
	READ_ONLY_ALIAS,
	READ_ONLY_PRIVATE_ALIAS,
	GOOD_PLACES,
	/* Some or all calls must fail on these. */
	READ_ONLY_COPY = GOOD_PLACES,
	READ_ONLY_ANONYMOUS,
	NO_ACCESS,
	PAST_END_OF_FILE,
	UNMAPPED,
	KERNEL,
	PLACES
};

/* The place whose memory @place shows. */
static inline enum place cell_of(enum place place)
{
	return place >= ALIAS && place < GOOD_PLACES ? IN_FILE : place;
}

enum kind {
	/* Made by a sleeper. */
	WAIT,
	WAIT_ANY,
	/* Made by the main thread. */
	WAKE,
	REQUEUE,
	CMP_REQUEUE,
	WAKE_OP,
	/* The same in both worlds. */
	STORE,
	EVICT,
	SIGNAL,
	KINDS
};

enum deadline {
	NEVER,
	DISTANT,
	END_OF_TIME,
	SOON,
	PAST,
	NEGATIVE,
	TOO_MANY_NANOSECONDS
};

struct word {
	enum place place;
	unsigned int misalignment;
	bool shared; /* the first word decides for all, except in WAIT_ANY */
	uint32_t value; /* expected, or to be stored */
};

struct op {
	enum kind kind;
	struct word words[OP_WORDS];
	unsigned int n; /* of words; over OP_WORDS only if over TUTEX_WAIT_ANY_MAX */
	int count, second_count;
	uint32_t bitset;
	struct tutex_operation operation;
	enum deadline deadline;
	bool realtime;
	int sleeper; /* who waits, or is signalled */
	bool restart; /* the signal's handler has SA_RESTART */
};

/* What a sleeper is doing, if not reporting the result of a wait. */
#define IDLE INT_MIN
#define ASLEEP (INT_MIN + 1)
#define TIMED_OUT_EARLY (INT_MIN + 2)

/* All that can be seen of a world after an operation. */
struct outcome {
	int result;
	int sleepers[SLEEPERS];
	uint32_t memory[CELLS];
};

struct sleeper {
	struct world *world;
	struct call call;
	sem_t go;
	struct op op;
	atomic_int state;
};

struct world {
	/* Makes the call, and returns its result or minus its errno. */
	int (*call)(const struct world *world, const struct op *op,
		    const struct timespec *deadline);
	uintptr_t places[PLACES];
	size_t shift; /* added to every place */
	struct sleeper sleepers[SLEEPERS];
	struct outcome seen;
};

/* calls.c */
int call_module(const struct world *world, const struct op *op, const struct timespec *deadline);
int call_futex(const struct world *world, const struct op *op, const struct timespec *deadline);

/* memory.c */
void memory_map(struct world *world);
void *memory_address(const struct world *world, const struct word *word);
void memory_evict(const struct world *world, const struct word *word);

/* world.c */
void take_one_cpu(void);
void world_start(struct world *world);
/* Returns once every sleeper is idle or asleep, with the outcome in @world->seen. */
int world_step(struct world *world, const struct op *op);
/* No sleeper asleep, and every word zero. */
void world_reset(struct world *world);
void world_raise_priority(struct world *world, int sleeper, bool raised);

/* generate.c */
struct generator {
	uint64_t random;
	enum place focus[3];
	bool shared;
};

struct op generate(struct generator *generator, const struct outcome *seen);

/* differences.c */
struct difference {
	const char *name; /* as in docs/ioctl.md */
	/* Would @op run into it? NULL if no generated operation can. */
	bool (*covers)(const struct op *op, const struct world *world);
	/* Runs into it, and returns what is seen. NULL if that cannot be arranged. */
	int (*show)(struct world *world);
	int module, futex;
};

extern const struct difference differences[];
extern const size_t difference_count;

/* False if @op is to be left out. Otherwise the caller must make it. */
bool admit(const struct op *op, const struct world *world);
void avoid_shared_buckets(struct world *futex_world);

#endif /* TUTEX_DIFFERENTIAL_H */
