// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * /dev/tutex. The tables belong to the module and not to a descriptor, so any
 * descriptor serves any word. An open file holds only its watch.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "hints.h"
#include "ops.h"
#include "sema.h"
#include "table.h"
#include "watch.h"

/* Copy @args in, then make @call. The size is a constant, which keeps the copy short. */
#define WITH_ARGS(args, from, call) (copy_from_user(&(args), from, sizeof(args)) ? -EFAULT : (call))

static noinline long ioctl_with_args(struct file *file, unsigned int command, void __user *arg)
{
	union {
		struct tutex_wait_args wait;
		struct tutex_wait_any_args wait_any;
		struct tutex_wake_args wake;
		struct tutex_wake_many_args wake_many;
		struct tutex_wake_op_args wake_op;
		struct tutex_swap_args swap;
		struct tutex_requeue_args requeue;
		struct tutex_acquire_args acquire;
		struct tutex_word_args word;
	} args;

	switch (command) {
	case TUTEX_IOC_WAIT:
		return WITH_ARGS(args.wait, arg, tutex_op_wait(&args.wait));
	case TUTEX_IOC_WAIT_ANY:
		return WITH_ARGS(args.wait_any, arg, tutex_op_wait_any(&args.wait_any));
	case TUTEX_IOC_WAKE:
		return WITH_ARGS(args.wake, arg, tutex_op_wake(&args.wake));
	case TUTEX_IOC_WAKE_MANY:
		return WITH_ARGS(args.wake_many, arg, tutex_op_wake_many(&args.wake_many));
	case TUTEX_IOC_WAKE_OP:
		return WITH_ARGS(args.wake_op, arg, tutex_op_wake_op(&args.wake_op));
	case TUTEX_IOC_SWAP:
		return WITH_ARGS(args.swap, arg, tutex_op_swap(&args.swap, arg));
	case TUTEX_IOC_REQUEUE:
		return WITH_ARGS(args.requeue, arg, tutex_op_requeue(&args.requeue));
	case TUTEX_IOC_ACQUIRE:
		return WITH_ARGS(args.acquire, arg, tutex_op_acquire(&args.acquire));
	case TUTEX_IOC_RELEASE:
		return WITH_ARGS(args.word, arg, tutex_op_release(&args.word));
	case TUTEX_IOC_WATCH:
		return WITH_ARGS(args.wait, arg, tutex_watch_arm(file->private_data, &args.wait));
	case TUTEX_IOC_UNWATCH:
		return arg ? -EINVAL : tutex_watch_disarm(file->private_data);
	case TUTEX_IOC_WAITERS:
		return WITH_ARGS(args.word, arg, tutex_op_waiters(&args.word));
	case TUTEX_IOC_INFO:
		return tutex_op_info(arg);
	case TUTEX_IOC_STATS:
		return tutex_op_stats(arg);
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

	err = misc_register(&device);
	if (err)
		tutex_table_exit();
	return err;
}
module_init(tutex_init);

static void __exit tutex_exit(void)
{
	misc_deregister(&device);
	rcu_barrier(); /* hints are freed by a callback of ours */
	WARN_ON(tutex_sema_waiters());
	tutex_table_exit();
}
module_exit(tutex_exit);

MODULE_DESCRIPTION("A teaching futex and semaphore");
MODULE_LICENSE("Dual MIT/GPL");
