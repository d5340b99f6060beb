/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Making a recording, and asking what is in it. */
#ifndef SELFTESTS_RECORD_RECORDING_H
#define SELFTESTS_RECORD_RECORDING_H

#include <stdbool.h>

#include "../tools/shell.h"

/* Set $FILE to a path that has a space and no file; and clear up afterwards. */
void choose_file(void);
void remove_file(void);

/* Run "tutex record -o $FILE @arguments", and read the file. Ends the test if that breaks a rule. */
const struct outcome *record(const char *arguments);

/*
 * How many events have all of @pattern, which is JSON with single quotes. An
 * event is flattened for this: its args are beside its own fields, with their
 * tid as 'whom'. 'lane', 'whom' and 'lock' are names, 'kind' is the lock's, and
 * 'table' the key's. 'function', 'caller' and 'code' are from its site.
 */
int count(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* The same of metadata.tutex. */
bool says(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Holds, waits, sleeps, places in a queue and arrows that never ended. */
int unfinished(void);

long dropped(const char *from);

/* The same as $FILE. */
extern char recording_file[64];

/* The fixture of every test here. */
/* clang-format off */
#define DEFINE_RECORDING_FIXTURE(name) \
	FIXTURE(name) {};              \
	FIXTURE_SETUP(name)            \
	{                              \
		choose_file();         \
	}                              \
	FIXTURE_TEARDOWN(name)         \
	{                              \
		remove_file();         \
	}
/* clang-format on */

#endif /* SELFTESTS_RECORD_RECORDING_H */
