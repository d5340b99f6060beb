/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The trials that a lock can be put to. Each runs for about @duration, on a
 * fresh lock, and prints nothing. Times are in nanoseconds. A lock that hangs
 * ends the program with a message.
 */
#ifndef MEASURE_TRIALS_H
#define MEASURE_TRIALS_H

#include <stdbool.h>

#include "clock.h"
#include "kind.h"

/* One task locks and unlocks. Returns what the pair takes, in its fastest batch. */
double try_alone(const struct lock_kind *kind, uint64_t duration);

/* Many tasks add to one counter under the lock. */
struct crowd_result {
	uint64_t updates;
	uint64_t lost_updates;
	double updates_per_second;
	double busy_cpus; /* CPU time over elapsed time */
};

struct crowd_result try_crowd(const struct lock_kind *kind, unsigned int tasks, struct load load,
			      uint64_t duration);

/* The owner sleeps while another task waits. Returns the share of a CPU that waiting takes. */
double try_long_wait(const struct lock_kind *kind, uint64_t duration);

/* Again and again, a task asks for the lock a moment before its owner lets go. */
struct short_wait_result {
	double time; /* the median, for the waiter to lock and unlock */
	double kernel_entries; /* the mean, of both tasks; NAN if they cannot be counted */
};

struct short_wait_result try_short_wait(const struct lock_kind *kind, uint64_t duration);

/*
 * A turn goes round more tasks than there are CPUs. Returns what one pass takes.
 * Only for a lock that sleeps, and that a task other than its owner may unlock.
 */
double try_relay(const struct lock_kind *kind, uint64_t duration);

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

#endif /* MEASURE_TRIALS_H */
