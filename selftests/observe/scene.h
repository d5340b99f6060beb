/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Waiters to look at. They last until they are woken, or their test's process ends. */
#ifndef SELFTESTS_OBSERVE_SCENE_H
#define SELFTESTS_OBSERVE_SCENE_H

#include <tutex.h>

#include "../support/support.h"
#include "../tools/shell.h"

#define SNAPSHOT "/sys/kernel/debug/tutex/snapshot"

/* Words this far apart share a root. */
#define SAME_ROOT TUTEX_SEMA_ROOTS

/* Returns once a thread called @name waits. With TUTEX_SEMAPHORE in @flags, it acquires. */
struct call *waiter_on(uint32_t *word, unsigned int flags, const char *name);

/* An armed watch. */
int watch_on(const uint32_t *word);

/* Neither result is ever freed. */
char *text_of_file(const char *path);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

int occurrences(const char *text, const char *part);

/* The number after the first "@name=" in @text, which must have one. */
uint64_t field(const char *text, const char *name, int base);

/* The start of the first line of @text that holds @part, which one must. */
const char *line_with(const char *text, const char *part);

#endif /* SELFTESTS_OBSERVE_SCENE_H */
