/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_SYSCALL_H
#define TUTEX_SYSCALL_H

#include <sys/syscall.h>

/*
 * The library's way into the kernel. Returns a negative errno value on
 * failure, leaves errno alone, and is not a cancellation point.
 */
long tutex_syscall(long number, long a, long b, long c, long d, long e, long f);

#endif /* TUTEX_SYSCALL_H */
