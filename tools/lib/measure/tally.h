/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counting the kernel entries of a lock that keeps no count. glibc's are inline
 * instructions, which no wrapper sees, so the kernel has to report them.
 */
#ifndef MEASURE_TALLY_H
#define MEASURE_TALLY_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Call @function, counting each futex call and ioctl of the threads that it
 * starts. That makes those calls far slower, so time nothing meanwhile. False,
 * with nothing called, if seccomp's notifications are not to be had.
 */
bool with_tally(void (*function)(void *), void *argument);

/* The count so far, over all such threads. */
uint64_t tally(void);

#endif /* MEASURE_TALLY_H */
