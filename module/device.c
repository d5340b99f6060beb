// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/tutex. The tables belong to the module, so any descriptor serves any word. */
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "calls.h"
#include "hooks.h"
#include "sema.h"

static long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	void __user *user_args = (void __user *)arg;
	union {
		struct tutex_wait_args wait;
		struct tutex_wake_args wake;
		struct tutex_acquire_args acquire;
		struct tutex_word_args release;
	} args;

	switch (command) {
	case TUTEX_IOC_WAIT:
		if (copy_from_user(&args.wait, user_args, sizeof(args.wait)))
			return -EFAULT;
		return tutex_op_wait(&args.wait);
	case TUTEX_IOC_WAKE:
		if (copy_from_user(&args.wake, user_args, sizeof(args.wake)))
			return -EFAULT;
		return tutex_op_wake(&args.wake);
	case TUTEX_IOC_WAKE_ONE:
		return tutex_op_wake_one(arg);
	case TUTEX_IOC_ACQUIRE:
		if (copy_from_user(&args.acquire, user_args, sizeof(args.acquire)))
			return -EFAULT;
		return tutex_op_acquire(&args.acquire);
	case TUTEX_IOC_RELEASE:
		if (copy_from_user(&args.release, user_args, sizeof(args.release)))
			return -EFAULT;
		return tutex_op_release(&args.release);
	default:
		return tutex_other_ioctl(file, command, user_args);
	}
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE, /* a waiter holds a file, and so keeps the module loaded */
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.open = tutex_file_open,
	.release = tutex_file_release,
	.poll = tutex_file_poll,
	.mmap = tutex_file_mmap,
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
	else
		tutex_features_init();
	return err;
}
module_init(tutex_init);

static void __exit tutex_exit(void)
{
	misc_deregister(&device);
	tutex_features_exit();
	tutex_table_exit();
}
module_exit(tutex_exit);

MODULE_DESCRIPTION("A teaching futex and semaphore");
MODULE_LICENSE("Dual MIT/GPL");
