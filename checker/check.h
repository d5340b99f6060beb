/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* tutex check: build the explorer around a file, run it, and explain what it found. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <elfutils/libdw.h>
#include <stdio.h>

#include "../tools/lib/child.h"
#include "../tools/lib/command.h"
#include "../tools/lib/scratch.h"
#include "../tools/lib/text.h"
#include "report.h"

enum {
	EXIT_PASSED,
	EXIT_FAULT,
	EXIT_UNCHECKED
};

#define COMPILER_ARGS_MAX 64

struct check_options {
	const char *file;
	const char *backend;
	const char *recording;
	const char *compiler_args[COMPILER_ARGS_MAX + 1];
	long time_limit;
	bool json;
	struct request request;
};

/* A line of source. @file is NULL if there is none. */
struct place {
	const char *file; /* a path that can be opened */
	int line;
	bool library; /* outside the file under test and its own headers */
};

struct diagnosis {
	const char *fault, *title;
	char *explanation;
	char *schedule;
	size_t length;
	struct step_line {
		const struct event *event;
		struct place place;
		char *text; /* printed after the thread's name */
	} lines[EVENTS_MAX];
};

static inline char thread_name(unsigned int thread)
{
	return (char)('A' + thread);
}

static inline int run_limited(const char *const argv[], const char *log, long cpu_seconds)
{
	return child_run(argv, (struct child_options){ log, true, cpu_seconds });
}

/* compile.c, allowed_code.c */
const char *compile_explorer(struct check_options *given);
void filter_assembly(const char *from, const char *to);
bool check_calls(const char *object);
const char *wrap_option(void);

/* schedule.c */
char *schedule_format(const struct schedule *schedule);
bool schedule_parse(const char *string, struct schedule *schedule);

/* The counterexample that diagnose() was given. The functions below describe it. */
extern const struct counterexample *found;

/* symbols.c, names.c */
void symbols_open(const char *program);
struct place symbols_place(const uint64_t frames[FRAMES_MAX]);
bool symbols_variable(uint64_t address, bool thread_local, Dwarf_Die *variable, uint64_t *offset);
bool symbols_structure(uint64_t size, Dwarf_Die *structure);
bool symbols_type(Dwarf_Die *die, Dwarf_Die *type);
bool has_name(uint64_t address);
char *name_of_word(uint64_t address, unsigned int size);
char *name_of_value(const struct event *event, uint64_t value);
char *text_of_threads(unsigned int set);

/* counterexample.c, explain.c */
const struct diagnosis *diagnose(const struct counterexample *counterexample);
const char *order_name(unsigned int order);
void explain(struct diagnosis *result);

/* verdict.c */
void verdict_prepare(const struct check_options *given);
_Noreturn void verdict_unchecked(const char *reason, const char *message, const char *details);
int verdict_passed(const struct report *report);
int verdict_fault(const struct diagnosis *diagnosis);

/* recording.c */
void record_counterexample(const char *path, const struct diagnosis *diagnosis);

#endif /* CHECK_CHECK_H */
