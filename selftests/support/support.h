/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the suites share. If a system call fails (no thread, no memory), these end the test
 * with the cause, so their callers need not check.
 */
#ifndef TUTEX_SELFTESTS_SUPPORT_H
#define TUTEX_SELFTESTS_SUPPORT_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* Ends the test with errno's message unless @condition holds. Any thread or child may use it. */
#define must(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

/* Time, in nanoseconds. */
#define MICROSECOND 1000LL
#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

int64_t now_on(clockid_t clock);
struct timespec deadline_in(clockid_t clock, int64_t delay);
bool has_passed(clockid_t clock, struct timespec deadline);
void nap(int64_t delay);

/* Polls until @condition holds. False after a timeout that no passing test reaches. */
#define eventually(condition)                                                  \
	({                                                                     \
		int64_t began__ = now_on(CLOCK_MONOTONIC);                     \
		bool held__;                                                   \
		while (!(held__ = (condition)) && pause_before_retry(began__)) \
			;                                                      \
		held__;                                                        \
	})
bool pause_before_retry(int64_t began);

/* A thread that makes one call. It must not move between call_start() and call_finish(). */
struct call {
	pthread_t thread;
	long (*function)(void *argument);
	void *argument;
	long result;
	pid_t tid;
	bool returned;
};

void call_start(struct call *call, long (*function)(void *), void *argument);
bool call_returned(const struct call *call);
long call_finish(struct call *call);

/* Signals. The handler only counts; @flags is 0 or SA_RESTART. */
void catch_signal(int signal, int flags);
unsigned int signals_caught(void);

/* A child process that exits with what @function returns, and dies with its parent thread. */
pid_t child_start(long (*function)(void *), void *argument);
/* Returns its exit status, or minus the signal that killed it. */
int child_finish(pid_t child);
/* Whether that thread or process is in an interruptible sleep. */
bool is_asleep(pid_t tid);
/* Zeroed memory that children share. */
void *shared_memory(size_t size);

/* For the short files of /proc and /sys. */
void write_file(const char *path, const char *text);
bool file_has(const char *path, const char *text);

/* For options. False unless all of @text is a whole number. */
bool parse_number(const char *text, uint64_t *number);

/* Questions for the module, so only for guests. @flags and @stat are as in tutex_abi.h. */
int module_waiters(const void *word, unsigned int flags);
bool await_waiters(const void *word, unsigned int flags, int count);
uint64_t module_stat(unsigned int stat);

/* Seeded random numbers: any value of *@state is a seed. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif /* TUTEX_SELFTESTS_SUPPORT_H */
