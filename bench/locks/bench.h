/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The trials and peers that the benchmark adds to the ladder's. Times are in nanoseconds. */
#ifndef BENCH_H
#define BENCH_H

#include "../../tools/lib/clock.h"
#include "../../tools/lib/measure/trial.h"

/* NULL if there is none of that name. */
const struct lock_kind *find_kind(const char *name);

/* One library's condition variable, reader-writer lock and semaphore. */
struct toolkit {
	const char *name;
	const struct lock_kind *mutex;

	/* These two kinds of object start zeroed. */
	void (*wait)(void *cond, void *mutex);
	void (*signal)(void *cond);
	void (*broadcast)(void *cond);
	void (*rdlock)(void *lock);
	void (*rdunlock)(void *lock);
	void (*wrlock)(void *lock);
	void (*wrunlock)(void *lock);

	/* NULL if it has no semaphore. One starts with no units. */
	void (*sema_init)(void *sema);
	void (*acquire)(void *sema);
	void (*release)(void *sema);
};

const struct toolkit *find_toolkit(const char *name);

struct cell {
	unsigned int tasks, locks;
	unsigned int inside, outside; /* work, in each turn */
};

struct outcome {
	double per_second;
	double busy_cpus;
	double longest_stall; /* of any task; 0 where it is not measured */
};

/* Each turn adds to a counter under its lock. A lost update ends the program. */
struct outcome try_cell(const struct lock_kind *kind, struct cell cell, uint64_t duration);

/* Run the workload named @work. False if there is none, or @toolkit lacks what it needs. */
bool try_toolkit(const struct toolkit *toolkit, const char *work, unsigned int tasks,
		 uint64_t duration, struct outcome *outcome);

/* The steps of work() that take this long. */
unsigned int steps_for(unsigned int ns);

/* The outcome of @trial, which has just ended after @turns. */
struct outcome outcome_of(const struct trial *trial, uint64_t turns);

#endif /* BENCH_H */
