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
	const char *file; /* as it can be opened */
	int line;
	bool library; /* not in the file under test, nor in what that includes from its own folder */
};

struct story {
	const char *fault, *title;
	char *explanation;
	char *schedule;
	size_t length;
	struct story_line {
		const struct event *event;
		struct place place;
		char *text; /* follows the thread's name */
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

/* compile.c, screen.c */
const char *compile_explorer(struct check_options *given);
void screen_assembly(const char *from, const char *to);
bool screen_calls(const char *object);
const char *screen_wrap_option(void);

/* schedule.c */
char *schedule_format(const struct schedule *schedule);
bool schedule_parse(const char *string, struct schedule *schedule);

/* symbols.c, names.c */
void symbols_open(const char *program);
struct place symbols_place(const uint64_t frames[FRAMES_MAX]);
bool symbols_variable(uint64_t address, bool thread_local, Dwarf_Die *variable, uint64_t *offset);
bool symbols_structure(uint64_t size, Dwarf_Die *structure);
bool symbols_type(Dwarf_Die *die, Dwarf_Die *type);
bool has_name(const struct counterexample *found, uint64_t address);
char *name_of_word(const struct counterexample *found, uint64_t address, unsigned int size);
char *name_of_value(const struct counterexample *found, const struct event *event, uint64_t value);
char *text_of_threads(unsigned int set);

/* story.c, explain.c */
const struct story *story_of(const struct counterexample *counterexample);
const char *order_name(unsigned int order);
void explain(const struct counterexample *counterexample, struct story *told);

/* verdict.c */
void verdict_prepare(const struct check_options *given);
void verdict_unchecked(const char *reason, const char *message, const char *details)
	__attribute__((noreturn));
int verdict_passed(const struct report *report);
int verdict_fault(const struct story *story);

/* recording.c */
void record_counterexample(const char *path, const struct counterexample *counterexample,
			   const struct story *story);

#endif /* CHECK_CHECK_H */
