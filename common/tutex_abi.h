/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The ioctls of /dev/tutex. docs/ioctl.md gives each one's contract and errors.
 *
 * Every field has a fixed width and an address is passed as a __u64, so 32-bit
 * callers need no conversion. Unknown flags and non-zero padding are refused,
 * which leaves them free for later use.
 */
#ifndef TUTEX_ABI_H
#define TUTEX_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define TUTEX_DEVICE_PATH "/dev/tutex"

/* Changes only if an existing ioctl changes its meaning. */
#define TUTEX_ABI_VERSION 1

/* Flags that describe a word. None of them: 32 bits, private to the process. */
#define TUTEX_SIZE_32 0x000U
#define TUTEX_SIZE_8 0x001U
#define TUTEX_SIZE_16 0x002U
#define TUTEX_SIZE_64 0x003U
#define TUTEX_SIZE_MASK 0x003U
#define TUTEX_SHARED 0x004U /* other processes may map it, at any address */

/* Flags that describe a deadline. */
#define TUTEX_TIMED 0x008U /* there is one */
#define TUTEX_REALTIME 0x010U /* it is on CLOCK_REALTIME, not CLOCK_MONOTONIC */

/* Flags of one ioctl each. */
#define TUTEX_COMPARE 0x020U /* requeue: only if the word holds @expected */
#define TUTEX_LIFO 0x040U /* acquire: queue at the front */
#define TUTEX_HANDOFF 0x080U /* release: give the unit and the CPU to the first waiter */
#define TUTEX_POSTED 0x100U /* release: the caller has added the unit; only wake */
#define TUTEX_SEMAPHORE 0x200U /* waiters: look in the semaphore table */

#define TUTEX_BITSET_ANY 0xffffffffU
#define TUTEX_WAKE_ALL 0x7fffffff

#define TUTEX_WAIT_ANY_MAX 128 /* words in one TUTEX_IOC_WAIT_ANY */
#define TUTEX_WAKE_MANY_MAX 1024 /* words in one TUTEX_IOC_WAKE_MANY */
#define TUTEX_SEMA_MAX 0x7fffffffU /* units in a semaphore */
#define TUTEX_SEMA_ROOTS 251 /* semaphores this many words apart share a root */

/* An absolute time, read only under TUTEX_TIMED. */
struct tutex_deadline {
	__s64 sec;
	__s64 nsec;
};

struct tutex_wait_args {
	__u64 word;
	__u64 expected;
	struct tutex_deadline deadline;
	__u32 bitset;
	__u32 flags;
};

/* One of the words of a TUTEX_IOC_WAIT_ANY. */
struct tutex_wait_entry {
	__u64 word;
	__u64 expected;
	__u32 flags;
	__u32 pad;
};

struct tutex_wait_any_args {
	__u64 entries; /* the address of @n struct tutex_wait_entry */
	struct tutex_deadline deadline;
	__u32 n;
	__u32 flags;
};

struct tutex_wake_args {
	__u64 word;
	__s32 count;
	__u32 bitset;
	__u32 flags;
	__u32 pad;
};

struct tutex_wake_many_args {
	__u64 words; /* the address of @n addresses, each a __u64 */
	__u32 n;
	__s32 count; /* for each word */
	__u32 flags;
	__u32 pad;
};

struct tutex_swap_args {
	struct tutex_wait_args wait; /* its flags describe both words */
	__u64 wake_word;
	__u32 restarted; /* pass 0; the module sets it so that a restart wakes nobody */
	__u32 pad;
};

struct tutex_requeue_args {
	__u64 from;
	__u64 to;
	__u64 expected; /* of @from, under TUTEX_COMPARE; otherwise 0 */
	__s32 wake_count;
	__s32 move_count;
	__u32 flags;
	__u32 pad;
};

enum tutex_op {
	TUTEX_OP_SET,
	TUTEX_OP_ADD,
	TUTEX_OP_OR,
	TUTEX_OP_ANDN,
	TUTEX_OP_XOR
};

enum tutex_cmp {
	TUTEX_CMP_EQ,
	TUTEX_CMP_NE,
	TUTEX_CMP_LT,
	TUTEX_CMP_LE,
	TUTEX_CMP_GT,
	TUTEX_CMP_GE,
};

/* old = *op_word; *op_word = old OP operand; the condition is: old CMP comparand, signed. */
struct tutex_operation {
	__u32 op;
	__s32 operand;
	__u32 cmp;
	__s32 comparand;
};

struct tutex_wake_op_args {
	__u64 word;
	__u64 op_word;
	struct tutex_operation operation;
	__s32 count;
	__s32 op_count; /* woken on @op_word if the condition holds */
	__u32 flags;
	__u32 pad;
};

struct tutex_acquire_args {
	__u64 word;
	struct tutex_deadline deadline;
	__u32 flags;
	__u32 pad;
};

struct tutex_word_args {
	__u64 word;
	__u32 flags;
	__u32 pad;
};

#define TUTEX_FEATURE_CPU_HANDOVER 0x1U /* this kernel can wake a task onto the caller's CPU */

struct tutex_info {
	__u32 abi_version;
	__u32 features;
	__u32 buckets;
	__u32 user_waiters_max;
};

enum tutex_stat {
	/* Events since the module was loaded. */
	TUTEX_STAT_WAITS,
	TUTEX_STAT_MISMATCHES,
	TUTEX_STAT_TIMEOUTS,
	TUTEX_STAT_INTERRUPTS,
	TUTEX_STAT_WAKES,
	TUTEX_STAT_WOKEN,
	TUTEX_STAT_SWAPS,
	TUTEX_STAT_REQUEUES,
	TUTEX_STAT_REQUEUED,
	TUTEX_STAT_WATCHES,
	TUTEX_STAT_SEMA_ACQUIRES,
	TUTEX_STAT_SEMA_SLEEPS,
	TUTEX_STAT_SEMA_RELEASES,
	TUTEX_STAT_SEMA_HANDOFFS,
	TUTEX_STAT_RETRIES,
	/* What the tables hold now. */
	TUTEX_STAT_WAITERS,
	TUTEX_STAT_SEMA_WAITERS,
	TUTEX_STAT_COUNT
};

struct tutex_stats {
	__u64 value[32]; /* by enum tutex_stat; the rest are 0 */
};

#define TUTEX_HINTS 1022

/*
 * What a read-only, shared mmap() of the device's first page shows. If, after a
 * full barrier, an address is below the limit and its count is 0, then a
 * private wake on it would find nobody. Each process sees only its own.
 */
struct tutex_hints {
	__u64 address_limit;
	__u32 waiters[TUTEX_HINTS];
};

static inline __u32 tutex_hint_index(__u64 address)
{
	__u32 hash = (__u32)address * 0x9e3779b1U;

	return (__u32)(((__u64)hash * TUTEX_HINTS) >> 32);
}

#define TUTEX_IOC_MAGIC 0xe7

#define TUTEX_IOC_INFO _IOR(TUTEX_IOC_MAGIC, 0x00, struct tutex_info)
#define TUTEX_IOC_STATS _IOR(TUTEX_IOC_MAGIC, 0x01, struct tutex_stats)
#define TUTEX_IOC_WAITERS _IOW(TUTEX_IOC_MAGIC, 0x02, struct tutex_word_args)

#define TUTEX_IOC_WAIT _IOW(TUTEX_IOC_MAGIC, 0x03, struct tutex_wait_args)
#define TUTEX_IOC_WAIT_ANY _IOW(TUTEX_IOC_MAGIC, 0x04, struct tutex_wait_any_args)
#define TUTEX_IOC_WAKE _IOW(TUTEX_IOC_MAGIC, 0x05, struct tutex_wake_args)
#define TUTEX_IOC_WAKE_ONE _IO(TUTEX_IOC_MAGIC, 0x06) /* the argument is the word's address */
#define TUTEX_IOC_WAKE_MANY _IOW(TUTEX_IOC_MAGIC, 0x07, struct tutex_wake_many_args)
#define TUTEX_IOC_WAKE_OP _IOW(TUTEX_IOC_MAGIC, 0x08, struct tutex_wake_op_args)
#define TUTEX_IOC_SWAP _IOWR(TUTEX_IOC_MAGIC, 0x09, struct tutex_swap_args)
#define TUTEX_IOC_REQUEUE _IOW(TUTEX_IOC_MAGIC, 0x0a, struct tutex_requeue_args)

#define TUTEX_IOC_WATCH _IOW(TUTEX_IOC_MAGIC, 0x0b, struct tutex_wait_args)
#define TUTEX_IOC_UNWATCH _IO(TUTEX_IOC_MAGIC, 0x0c)

#define TUTEX_IOC_ACQUIRE _IOW(TUTEX_IOC_MAGIC, 0x0d, struct tutex_acquire_args)
#define TUTEX_IOC_RELEASE _IOW(TUTEX_IOC_MAGIC, 0x0e, struct tutex_word_args)

#endif /* TUTEX_ABI_H */
