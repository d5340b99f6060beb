/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The trials that measure a lock. Each runs for about @duration, on a new lock, and prints
 * nothing. Times are in nanoseconds. A lock that hangs ends the program with a message.
 */
#ifndef TOOLS_LIB_MEASURE_TRIAL_H
#define TOOLS_LIB_MEASURE_TRIAL_H

#include <stdbool.h>

#include "../clock.h"
#include "kind.h"

/* One task locks and unlocks. Returns what the pair takes, in its fastest batch. */
double try_alone(const struct lock_kind *kind, uint64_t duration);

/* Many tasks add to one counter under the lock. */
struct contended_result {
	uint64_t updates;
	uint64_t lost_updates;
	double updates_per_second;
	double busy_cpus; /* CPU time over elapsed time */
};

struct contended_result try_contended(const struct lock_kind *kind, unsigned int tasks,
				      struct load load, uint64_t duration);

/* The owner sleeps while another task waits. Returns the share of a CPU that waiting takes. */
double try_long_wait(const struct lock_kind *kind, uint64_t duration);

/* A task repeatedly asks for the lock just before its owner releases it. */
struct short_wait_result {
	double time; /* the median, for the waiter to lock and unlock */
	double kernel_entries; /* the mean, of both tasks; NAN if they cannot be counted */
};

struct short_wait_result try_short_wait(const struct lock_kind *kind, uint64_t duration);

/*
 * A token goes around a ring of more tasks than there are CPUs. Returns the time of one pass. Only
 * for a lock that sleeps, and that a task other than its owner may unlock.
 */
double try_ring(const struct lock_kind *kind, uint64_t duration);

/* A greedy task holds the lock for a turn and retakes it at once. A polite one asks at times. */
#define GREEDY_TURN (100 * MICROSECOND)

enum greed {
	/* It computes, on its own CPU. The polite task wins if it wakes before the unlock returns. */
	GREED_COMPUTES,
	/* It sleeps, as for I/O, and only then does the polite task run. Luck plays little part. */
	GREED_SLEEPS,
};

struct greedy_result {
	unsigned int asks;
	unsigned int median_overtaken; /* turns that the greedy task began during one ask */
	unsigned int worst_overtaken;
	double p95_wait;
	double worst_wait;
	bool starved; /* after a whole @duration, it got in only because the greedy task stopped */
};

struct greedy_result try_greedy(const struct lock_kind *kind, enum greed greed, uint64_t duration);

/* Building blocks for trials */

#define load_acquire(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define store_release(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* The first member of the state that a trial's tasks share. */
struct trial {
	const struct lock_kind *kind;
	uint64_t duration;

	/* Set when the last task has started. */
	uint64_t start;
	uint64_t start_cpu_time;
	uint64_t deadline;

	task_body_t *body;
	unsigned int tasks;
	unsigned int arrived;

	struct guarded guarded;
};

#define TRIAL(of_kind, for_duration)                          \
	{                                                     \
		.kind = (of_kind), .duration = (for_duration) \
	}

/* Start @tasks tasks together on a fresh lock, and wait for them. @body is given @trial. */
void trial_run(struct trial *trial, unsigned int tasks, task_body_t *body);

static inline void trial_lock(struct trial *trial)
{
	trial->kind->lock(trial->guarded.lock);
}

static inline void trial_unlock(struct trial *trial)
{
	trial->kind->unlock(trial->guarded.lock);
}

#define SAMPLES_MAX 4096

struct samples {
	unsigned int count;
	uint64_t values[SAMPLES_MAX];
} CACHE_ALIGNED;

/* Returns whether there is room for another. */
static inline bool samples_add(struct samples *samples, uint64_t value)
{
	samples->values[samples->count++] = value;
	return samples->count < SAMPLES_MAX;
}

/* 50 is the median and 100 the greatest. There must be a sample. */
uint64_t samples_percentile(struct samples *samples, unsigned int percent);

/*
 * Call @function, counting each futex call and ioctl of the threads that it
 * starts. That makes those calls far slower, so time nothing meanwhile. False,
 * with nothing called, if seccomp's notifications are not available.
 */
bool with_syscall_count(void (*function)(void *), void *argument);

/* The count so far, over all such threads. */
uint64_t syscall_count(void);

#endif /* TOOLS_LIB_MEASURE_TRIAL_H */
