/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Linux's futex system calls, some of which are newer than the headers that we build with. */
#ifndef PRELOAD_FUTEX_ABI_H
#define PRELOAD_FUTEX_ABI_H

#include <linux/futex.h>
#include <stdbool.h>
#include <sys/syscall.h>

#ifndef SYS_futex_wake
#define SYS_futex_wake 454
#define SYS_futex_wait 455
#define SYS_futex_requeue 456
#endif

/* A 32-bit program has a second futex(2), whose timeouts are 64 bits wide. */
static inline bool is_futex_call(long number)
{
#ifdef SYS_futex_time64
	if (number == SYS_futex_time64)
		return true;
#endif
	return number == SYS_futex;
}

#endif /* PRELOAD_FUTEX_ABI_H */
