/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the takeover knows about Linux's futex code. None of it is an interface
 * for modules, and it differs between series: compare it with kernel/futex/
 * before you add a series to Kbuild.
 */
#ifndef TUTEX_TAKEOVER_LINUX_H
#define TUTEX_TAKEOVER_LINUX_H

#include <linux/ftrace.h>
#include <linux/futex.h>
#include <linux/hrtimer.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0)
#include <linux/hrtimer_bases.h> /* which clock a timer is on */
#endif

/* The system calls futex_wait, futex_wake and futex_requeue, and futexes in io_uring. */
#define HAS_FUTEX2 (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0))

/* FUTEX_ROBUST_UNLOCK, and the flags that choose a NUMA node. */
#define HAS_ROBUST_UNLOCK (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0))

/* The flags that Linux's functions pass to each other. */
#define LINUX_SIZE_32 (HAS_FUTEX2 ? 0x002 : 0)
#define LINUX_SHARED (HAS_FUTEX2 ? 0x010 : 0x001)
#define LINUX_REALTIME (HAS_FUTEX2 ? 0x020 : 0x002)
#define LINUX_HAS_TIMEOUT (HAS_FUTEX2 ? 0x040 : 0x004)
#define LINUX_NUMA 0x080
#define LINUX_STRICT 0x100 /* a wake of 0 waiters wakes none, and not one */
#define LINUX_MPOL 0x200
#define LINUX_ROBUST_UNLOCK 0x400

/* The flags of an entry of futex_waitv. */
#define WAITV_NUMA (HAS_ROBUST_UNLOCK ? 0x04 : 0)
#define WAITV_MPOL (HAS_ROBUST_UNLOCK ? 0x08 : 0)

/* Stops the compiler from zeroing a large variable. Linux 6.1 has no name for it. */
#ifndef __uninitialized
#define __uninitialized __attribute__((__uninitialized__))
#endif

/* These wrap a parameter or argument that only the later series have, and add its comma. */
#if HAS_FUTEX2
#define IF_FUTEX2(...) __VA_ARGS__,
#else
#define IF_FUTEX2(...)
#define ftrace_regs_set_instruction_pointer ftrace_instruction_pointer_set
#endif

#if HAS_ROBUST_UNLOCK
#define IF_ROBUST_UNLOCK(...) __VA_ARGS__,
#else
#define IF_ROBUST_UNLOCK(...)
#define FUTEX_ROBUST_UNLOCK 0
#endif

typedef int futex_wake_t(u32 __user *address, unsigned int flags,
			 IF_ROBUST_UNLOCK(void __user *pending) int count, u32 bitset);
typedef int futex_requeue_t(u32 __user *from, unsigned int flags, u32 __user *to,
			    IF_FUTEX2(unsigned int to_flags) int wake_count, int move_count,
			    u32 *expected, int pi);

/* Functions that Linux does not export. A call through these is not diverted. */
struct linux_functions {
	futex_wake_t *wake;
	futex_requeue_t *requeue;
	int (*get_key)(u32 __user *address, unsigned int flags, union futex_key *key, int write);
	bool (*clear_pending)(void __user *pending, unsigned int flags);
	long (*restart_wait)(struct restart_block *restart); /* never called, only stored */
	long (*no_restart)(struct restart_block *restart);
};

extern struct linux_functions linux_calls;

#endif /* TUTEX_TAKEOVER_LINUX_H */
