/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One function for each ioctl that works on a word. device.c has copied the
 * arguments in; each function checks its own, and returns the ioctl's result.
 */
#ifndef TUTEX_OPS_H
#define TUTEX_OPS_H

#include <linux/uaccess.h>

#include "tutex_abi.h"

/* Copy a whole number of u64s in. At our sizes this is much quicker than copy_from_user(). */
static __always_inline bool tutex_read_args(void *args, const void __user *from, size_t size)
{
	if (!user_read_access_begin(from, size))
		return false;
#pragma GCC unroll 8
	for (size_t i = 0; i < size / sizeof(u64); i++)
		unsafe_get_user(((u64 *)args)[i], (const u64 __user *)from + i, fault);
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	return false;
}

/* wait.c */
int tutex_op_wait(const struct tutex_wait_args *args);
int tutex_op_wait_any(const struct tutex_wait_any_args *args);
int tutex_op_swap(const struct tutex_swap_args *args, struct tutex_swap_args __user *user_args);

/* wake.c */
int tutex_op_wake(const struct tutex_wake_args *args);
int tutex_op_wake_one(u64 address);
int tutex_op_wake_many(const struct tutex_wake_many_args *args);

/* wake_op.c */
int tutex_op_wake_op(const struct tutex_wake_op_args *args);

/* requeue.c */
int tutex_op_requeue(const struct tutex_requeue_args *args);

/* sema.c */
int tutex_op_acquire(const struct tutex_acquire_args *args);
int tutex_op_release(const struct tutex_word_args *args);

/* inspect.c */
int tutex_op_info(struct tutex_info __user *user_info);
int tutex_op_stats(struct tutex_stats __user *user_stats);
int tutex_op_waiters(const struct tutex_word_args *args);

#endif /* TUTEX_OPS_H */
