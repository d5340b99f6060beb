/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The table of locks that `tutex profile` and `tutex report --text` both print. */
#ifndef TOOLS_LIB_LOCK_FIGURES_H
#define TOOLS_LIB_LOCK_FIGURES_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

struct lock_figures {
	uint64_t acquisitions, contended;
	uint64_t wait_ns, longest_wait_ns;
	uint64_t hold_ns, longest_hold_ns;
};

static inline void print_lock_heading(FILE *out)
{
	fprintf(out, "%12s %10s %12s %10s %11s %10s  %s\n", "waited ms", "longest", "held ms",
		"longest", "acquired", "contended", "lock");
}

/* The caller adds the lock's name. */
static inline void print_lock_figures(FILE *out, const struct lock_figures *lock)
{
	fprintf(out, "%12.3f %10.3f %12.3f %10.3f %11" PRIu64 " %10" PRIu64 "  ",
		(double)lock->wait_ns / 1e6, (double)lock->longest_wait_ns / 1e6,
		(double)lock->hold_ns / 1e6, (double)lock->longest_hold_ns / 1e6,
		lock->acquisitions, lock->contended);
}

/*
 * A semaphore is either a lock, whose units are returned by the threads that took
 * them, or a signal, such as "the queue is not empty". To wait for a signal is to
 * be idle. One that is taken only twice is a signal too: that is how Python joins.
 */
static inline bool semaphore_is_signal(uint64_t returns, uint64_t other_releases, uint64_t takes)
{
	return other_releases >= returns || takes <= 2;
}

#endif /* TOOLS_LIB_LOCK_FIGURES_H */
