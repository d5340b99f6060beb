/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_SYSCALL_H
#define TUTEX_SYSCALL_H

#include <stdint.h>
#include <sys/syscall.h>

/*
 * The library's way into the kernel. Returns a negative errno value on
 * failure, leaves errno unchanged, and is not a cancellation point.
 */
long tutex_syscall(long number, long a, long b, long c, long d, long e, long f);

#define tutex_close(fd) tutex_syscall(SYS_close, fd, 0, 0, 0, 0, 0)

/* This thread's system calls to sleep or to wake, for tutex_kernel_entries(). */
extern __thread uint64_t tutex_kernel_entry_count __attribute__((tls_model("initial-exec")));

#endif /* TUTEX_SYSCALL_H */
