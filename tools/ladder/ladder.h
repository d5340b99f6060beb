/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One climb of the ladder: what was measured, what counts as a fault, and the ways to show it. */
#ifndef LADDER_LADDER_H
#define LADDER_LADDER_H

#include <jansson.h>
#include <stdio.h>

#include "../lib/measure/trials.h"

struct ladder;
struct row;

/* Writes what @row's numbers teach, and nothing that they do not bear out. */
typedef void lesson_t(FILE *out, const struct ladder *ladder, const struct row *row);

struct rung {
	const struct lock_kind *kind;
	const char *idea; /* at most 16 characters */
	lesson_t *lesson;
	bool unsafe; /* it is expected to lose updates */
};

struct row {
	const struct rung *rung;
	double alone;
	struct crowd_result crowd;
	double long_wait_cpu;
	struct short_wait_result short_wait;
	struct greedy_result greedy;
	double relay; /* 0 if it was not put to that trial */
};

struct ladder {
	const char *backend;
	bool emulated;
	unsigned int cpus;
	unsigned int threads;
	size_t count;
	struct row *rows;
};

/* The faults. The table's marks, the lessons and the JSON all ask here, so they cannot differ. */

static inline bool loses_updates(const struct row *row)
{
	return row->crowd.lost_updates;
}

static inline bool burns_cpu(const struct row *row)
{
	return row->long_wait_cpu >= 0.2;
}

static inline bool enters_kernel(const struct row *row)
{
	return row->short_wait.kernel_entries >= 0.5;
}

static inline bool starves(const struct row *row)
{
	return row->greedy.starved || row->greedy.worst_overtaken >= 100;
}

/* Not a fault to learn from, but a bug. */
static inline bool is_broken(const struct row *row)
{
	return loses_updates(row) && !row->rung->unsafe;
}

lesson_t flag_lesson, spin_lesson, futex_lesson, hybrid_lesson, sema_lesson, mutex_lesson;
lesson_t fiber_lesson, glibc_lesson;

/* The lesson of @row, as one line for the caller to free. */
char *lesson_of(const struct ladder *ladder, const struct row *row);

/* Did the machine fail to run two threads at once, though it has the CPUs? */
bool was_disturbed(const struct ladder *ladder);

void print_ladder(FILE *out, const struct ladder *ladder, bool colour);
json_t *ladder_to_json(const struct ladder *ladder);

#endif /* LADDER_LADDER_H */
