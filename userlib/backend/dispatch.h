/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ioctls as a table of functions, for whatever implements them in user space. */
#ifndef TUTEX_DISPATCH_H
#define TUTEX_DISPATCH_H

#include <tutex/base.h>

/* Each is called only with well-formed arguments. */
struct tutex_ioctl_ops {
	int (*wait)(const struct tutex_wait_args *args);
	int (*wait_any)(const struct tutex_wait_any_args *args);
	int (*wake)(const struct tutex_wake_args *args);
	int (*wake_many)(const struct tutex_wake_many_args *args);
	int (*wake_op)(const struct tutex_wake_op_args *args);
	int (*swap)(const struct tutex_swap_args *args);
	int (*requeue)(const struct tutex_requeue_args *args);
	int (*acquire)(const struct tutex_acquire_args *args);
	int (*release)(const struct tutex_word_args *args);
	int (*waiters)(const struct tutex_word_args *args);
};

/* -EINVAL for malformed @args, and -EOPNOTSUPP for a @command that @ops lack. */
int tutex_dispatch(const struct tutex_ioctl_ops *ops, unsigned int command, void *args);

#endif /* TUTEX_DISPATCH_H */
