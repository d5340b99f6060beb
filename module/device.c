// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * /dev/tutex. The tables belong to the module and not to a descriptor, so any
 * descriptor serves any word. An open file holds only its watch.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "alias.h"
#include "hints.h"
#include "ops.h"
#include "sema.h"
#include "snapshot.h"
#include "table.h"
#include "watch.h"

/* Make @call, with the caller's struct @type copied into "args". */
#define WITH_ARGS(type, call)                                                       \
	({                                                                          \
		struct type args;                                                   \
		tutex_read_args(&args, user_args, sizeof(args)) ? (call) : -EFAULT; \
	})

static noinline long ioctl_with_args(struct file *file, unsigned int command,
				     void __user *user_args)
{
	switch (command) {
	case TUTEX_IOC_WAIT:
		return WITH_ARGS(tutex_wait_args, tutex_op_wait(&args));
	case TUTEX_IOC_WAIT_ANY:
		return WITH_ARGS(tutex_wait_any_args, tutex_op_wait_any(&args));
	case TUTEX_IOC_WAKE:
		return WITH_ARGS(tutex_wake_args, tutex_op_wake(&args));
	case TUTEX_IOC_WAKE_MANY:
		return WITH_ARGS(tutex_wake_many_args, tutex_op_wake_many(&args));
	case TUTEX_IOC_WAKE_OP:
		return WITH_ARGS(tutex_wake_op_args, tutex_op_wake_op(&args));
	case TUTEX_IOC_SWAP:
		return WITH_ARGS(tutex_swap_args, tutex_op_swap(&args, user_args));
	case TUTEX_IOC_REQUEUE:
		return WITH_ARGS(tutex_requeue_args, tutex_op_requeue(&args));
	case TUTEX_IOC_ACQUIRE:
		return WITH_ARGS(tutex_acquire_args, tutex_op_acquire(&args));
	case TUTEX_IOC_RELEASE:
		return WITH_ARGS(tutex_word_args, tutex_op_release(&args));
	case TUTEX_IOC_WATCH:
		return WITH_ARGS(tutex_wait_args, tutex_watch_arm(file->private_data, &args));
	case TUTEX_IOC_UNWATCH:
		return user_args ? -EINVAL : tutex_watch_disarm(file->private_data);
	case TUTEX_IOC_WAITERS:
		return WITH_ARGS(tutex_word_args, tutex_op_waiters(&args));
	case TUTEX_IOC_INFO:
		return tutex_op_info(user_args);
	case TUTEX_IOC_STATS:
		return tutex_op_stats(user_args);
	default:
		return -ENOTTY;
	}
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	/* The commonest call needs no structure, and is spared the copy and the stack frame. */
	if (command == TUTEX_IOC_WAKE_ONE)
		return tutex_op_wake_one(arg);
	return ioctl_with_args(file, command, (void __user *)arg);
}

static int device_open(struct inode *inode, struct file *file)
{
	file->private_data = tutex_watch_alloc();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int device_release(struct inode *inode, struct file *file)
{
	tutex_watch_free(file->private_data);
	return 0;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	return tutex_watch_poll(file->private_data, file, table);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE, /* a waiter holds a file, and so keeps the module loaded */
	.open = device_open,
	.release = device_release,
	.poll = device_poll,
	.mmap = tutex_hints_mmap,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "tutex",
	.fops = &device_fops,
	.mode = 0666,
};

static int __init tutex_init(void)
{
	int err = tutex_table_init();

	if (err)
		return err;
	tutex_sema_init();
	tutex_alias_init();

	err = misc_register(&device);
	if (err)
		tutex_table_exit();
	else
		tutex_snapshot_init();
	return err;
}
module_init(tutex_init);

static void __exit tutex_exit(void)
{
	tutex_snapshot_exit();
	misc_deregister(&device);
	rcu_barrier(); /* hints are freed by a callback of ours */
	WARN_ON(tutex_sema_waiters());
	tutex_table_exit();
}
module_exit(tutex_exit);

MODULE_DESCRIPTION("A teaching futex and semaphore");
MODULE_LICENSE("Dual MIT/GPL");
