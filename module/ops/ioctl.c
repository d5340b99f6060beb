// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The ioctls that device.c does not handle, and setting up the features behind them. */
#include "debug/debug.h"
#include "ops.h"
#include "quota.h"
#include "sched_flag.h"

static int get_info(struct tutex_info __user *user_info)
{
	const struct tutex_info info = {
		.abi_version = TUTEX_ABI_VERSION,
		.features = TUTEX_WF_CURRENT_CPU ? TUTEX_FEATURE_CPU_HANDOVER : 0,
		.buckets = BIT(tutex_table.bits),
		.user_waiters_max = READ_ONCE(tutex_user_waiters_max),
	};

	return copy_to_user(user_info, &info, sizeof(info)) ? -EFAULT : 0;
}

long tutex_other_ioctl(struct file *file, unsigned int command, void __user *user_args)
{
	union {
		struct tutex_wait_any_args wait_any;
		struct tutex_wake_many_args wake_many;
		struct tutex_wake_op_args wake_op;
		struct tutex_swap_args swap;
		struct tutex_requeue_args requeue;
		struct tutex_wait_args watch;
		struct tutex_word_args waiters;
	} args;

	switch (command) {
	case TUTEX_IOC_WAIT_ANY:
		if (copy_from_user(&args.wait_any, user_args, sizeof(args.wait_any)))
			return -EFAULT;
		return tutex_op_wait_any(&args.wait_any);
	case TUTEX_IOC_WAKE_MANY:
		if (copy_from_user(&args.wake_many, user_args, sizeof(args.wake_many)))
			return -EFAULT;
		return tutex_op_wake_many(&args.wake_many);
	case TUTEX_IOC_WAKE_OP:
		if (copy_from_user(&args.wake_op, user_args, sizeof(args.wake_op)))
			return -EFAULT;
		return tutex_op_wake_op(&args.wake_op);
	case TUTEX_IOC_SWAP:
		if (copy_from_user(&args.swap, user_args, sizeof(args.swap)))
			return -EFAULT;
		return tutex_op_swap(&args.swap, user_args);
	case TUTEX_IOC_REQUEUE:
		if (copy_from_user(&args.requeue, user_args, sizeof(args.requeue)))
			return -EFAULT;
		return tutex_op_requeue(&args.requeue);
	case TUTEX_IOC_WATCH:
		if (copy_from_user(&args.watch, user_args, sizeof(args.watch)))
			return -EFAULT;
		return tutex_watch_arm(file->private_data, &args.watch);
	case TUTEX_IOC_UNWATCH:
		return user_args ? -EINVAL : tutex_watch_disarm(file->private_data);
	case TUTEX_IOC_WAITERS:
		if (copy_from_user(&args.waiters, user_args, sizeof(args.waiters)))
			return -EFAULT;
		return tutex_op_waiters(&args.waiters);
	case TUTEX_IOC_INFO:
		return get_info(user_args);
	case TUTEX_IOC_STATS:
		return tutex_op_stats(user_args);
	default:
		return -ENOTTY;
	}
}

void tutex_features_init(void)
{
	tutex_snapshot_init();
}

void tutex_features_exit(void)
{
	tutex_snapshot_exit();
	rcu_barrier(); /* hints are freed by an RCU callback in this module */
	WARN_ON(tutex_table_waiters() || tutex_sema_waiters());
}
