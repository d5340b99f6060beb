// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Replaces tutex.ko while scripts/vm is tested. Writing a bug's name to
 * /sys/module/tutex/parameters/commit commits that bug.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

/* The test redefines this to see insmod fail. */
#define LOAD_RESULT 0

/* Values that the compiler cannot see through. */
static int *nowhere;
static int too_far = 64;
static int __rcu *protected;
static int sink;

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void overrun(void)
{
	char *bytes = kzalloc(READ_ONCE(too_far), GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(bytes);
	if (bytes)
		WRITE_ONCE(sink, bytes[READ_ONCE(too_far)]);
	kfree(bytes);
}

static int commit_bug(const char *name, const struct kernel_param *unused)
{
	if (sysfs_streq(name, "warning")) {
		WARN(1, "a planted warning");
	} else if (sysfs_streq(name, "oops")) {
		WRITE_ONCE(*READ_ONCE(nowhere), 1);
	} else if (sysfs_streq(name, "taint")) {
		add_taint(TAINT_BAD_PAGE, LOCKDEP_STILL_OK);
	} else if (sysfs_streq(name, "hang")) {
		ssleep(3600);
	} else if (sysfs_streq(name, "inversion")) {
		lock_both(&first, &second);
		lock_both(&second, &first);
	} else if (sysfs_streq(name, "rcu")) {
		WRITE_ONCE(sink, !rcu_dereference(protected));
	} else if (sysfs_streq(name, "overrun")) {
		overrun();
	} else if (sysfs_streq(name, "shift")) {
		WRITE_ONCE(sink, 1 << READ_ONCE(too_far));
	} else {
		return -EINVAL;
	}
	return 0;
}

static const struct kernel_param_ops commit_ops = { .set = commit_bug };
module_param_cb(commit, &commit_ops, NULL, 0200);

static int __init faulty_init(void)
{
	return LOAD_RESULT;
}

static void __exit faulty_exit(void)
{
}

module_init(faulty_init);
module_exit(faulty_exit);

MODULE_DESCRIPTION("Bugs on demand, to test the VM runner");
MODULE_LICENSE("Dual MIT/GPL");
