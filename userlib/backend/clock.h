/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Clocks, deadlines and short pauses. A deadline is absolute, and NULL means none. */
#ifndef TUTEX_CLOCK_H
#define TUTEX_CLOCK_H

#include <tutex/base.h>

#define NS_PER_SEC 1000000000

/* The fields "deadline" and "flags" of an ioctl's arguments. */
#define TUTEX_DEADLINE_ARGS(time, more_flags)                                      \
	.deadline = { (time) ? (time)->tv_sec : 0, (time) ? (time)->tv_nsec : 0 }, \
	.flags = (time) ? (more_flags) | TUTEX_TIMED : (more_flags) & ~TUTEX_TIMED

#define tutex_timespec_valid(time) \
	((time)->tv_sec >= 0 && (time)->tv_nsec >= 0 && (time)->tv_nsec < NS_PER_SEC)

/* These two use CLOCK_MONOTONIC. */
uint64_t tutex_now_ns(void);
struct timespec tutex_deadline_in(uint64_t ns);

/* @flags may have TUTEX_REALTIME. */
bool tutex_deadline_passed(const struct timespec *deadline, unsigned int flags);

/* Keep the CPU for about @ns, and tell it that this is a spin loop. */
void tutex_pause_for(unsigned int ns);

#endif /* TUTEX_CLOCK_H */
