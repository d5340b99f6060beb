// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The switch. The takeover is on while its parameter "enabled" is set or its device is open. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/audit.h>
#include <linux/delay.h>
#include <linux/miscdevice.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include <asm/syscall.h>

#include "takeover.h"

/* The same on 32-bit x86 and Arm. */
#define COMPAT_NR_FUTEX 240
#define COMPAT_NR_FUTEX_TIME64 422
#define COMPAT_NR_RESTART 0

/* The same everywhere. */
#define NR_FUTEX_WAITV 449
#define NR_FUTEX_WAIT 455

/* An x32 program adds this to the numbers of x86-64. */
#define X32_CALL 0x40000000

#define LOAD_ATTEMPTS 100

bool takeover_on __read_mostly;
unsigned long linux_table_used __read_mostly = BIT(WAITED_WHILE_OFF);

static DEFINE_MUTEX(switch_lock); /* guards takeover_on and these three */
static bool loaded, enabled;
static unsigned int open_files;

/* Other threads. A test may be true of one that has just left its call, which does no harm. */

static bool is_compat(struct task_struct *thread)
{
	return !(syscall_get_arch(thread) & __AUDIT_ARCH_64BIT);
}

static int call_number(struct task_struct *thread)
{
	return syscall_get_nr(thread, task_pt_regs(thread)) & ~X32_CALL;
}

static bool in_futex_call(struct task_struct *thread)
{
	int nr = call_number(thread);

	if (is_compat(thread))
		return nr == COMPAT_NR_FUTEX || nr == COMPAT_NR_FUTEX_TIME64;
	return nr == __NR_futex;
}

static bool may_be_waiting(struct task_struct *thread)
{
	int nr = call_number(thread);

#ifdef CONFIG_IO_URING
	if (thread->io_uring)
		return true;
#endif
	return in_futex_call(thread) || nr == NR_FUTEX_WAITV || nr == NR_FUTEX_WAIT ||
	       nr == (is_compat(thread) ? COMPAT_NR_RESTART : __NR_restart_syscall);
}

/* Is @thread in a call that first changes a word and then wakes it? */
static bool may_be_changing_word(struct task_struct *thread)
{
	unsigned long args[6];

	syscall_get_arguments(thread, task_pt_regs(thread), args);
	return in_futex_call(thread) &&
	       (((int)args[1] & FUTEX_CMD_MASK) == FUTEX_WAKE_OP || args[1] & FUTEX_ROBUST_UNLOCK);
}

static bool any_thread(bool (*test)(struct task_struct *thread))
{
	struct task_struct *process, *thread;
	bool found = false;

	/* A barrier on every CPU: a thread sees what we have stored, or we see its system call. */
	kick_all_cpus_sync();

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		/* While it has an mm it has not exited, so its stack and registers are there. */
		task_lock(thread);
		found |= thread->mm && !(thread->flags & PF_KTHREAD) && test(thread);
		task_unlock(thread);
	}
	rcu_read_unlock();
	return found;
}

/* Switching */

static void turn_on(void)
{
	clear_bit(WAITED_UNDIVERTED, &linux_table_used);
	WRITE_ONCE(takeover_on, true);
	if (!any_thread(may_be_waiting))
		clear_bit(WAITED_WHILE_OFF, &linux_table_used);
}

static void turn_off(void)
{
	set_bit(WAITED_WHILE_OFF, &linux_table_used);
	smp_mb__after_atomic(); /* whoever sees the takeover off also sees the bit */
	WRITE_ONCE(takeover_on, false);
}

/* While it is on, the takeover holds a reference to the module. */
static void update_switch(void)
{
	bool wanted = open_files || (loaded && enabled);

	lockdep_assert_held(&switch_lock);
	if (wanted && !takeover_on && try_module_get(THIS_MODULE)) {
		turn_on();
	} else if (!wanted && takeover_on) {
		turn_off();
		module_put(THIS_MODULE);
	}
}

static int set_enabled(const char *text, const struct kernel_param *param)
{
	int err;

	mutex_lock(&switch_lock);
	err = param_set_bool(text, param);
	update_switch();
	mutex_unlock(&switch_lock);
	return err;
}

static const struct kernel_param_ops enabled_ops = { .set = set_enabled, .get = param_get_bool };
module_param_cb(enabled, &enabled_ops, &enabled, 0644);
MODULE_PARM_DESC(enabled, "Keep the takeover on, even while its device is closed (default N)");

static void count_open_files(int change)
{
	mutex_lock(&switch_lock);
	open_files += change;
	update_switch();
	mutex_unlock(&switch_lock);
}

static int device_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	count_open_files(1);
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	count_open_files(-1);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "tutex-takeover",
	.fops = &device_fops,
};

/* Loading */

/*
 * A wake-op that began before the diversion wakes only Linux's table. If it has
 * yet to change its word, it would miss a thread that went to sleep in ours.
 */
static int wait_for_undiverted_calls(void)
{
	for (int i = 0; i < LOAD_ATTEMPTS; i++) {
		if (!any_thread(may_be_changing_word))
			return 0;
		msleep(20);
	}
	pr_err("some thread is always inside FUTEX_WAKE_OP: try again later\n");
	return -EAGAIN;
}

static int __init takeover_init(void)
{
	int err = divert_start();

	if (err)
		return err;

	err = wait_for_undiverted_calls() ?: misc_register(&device);
	if (err) {
		divert_stop();
		return err;
	}

	mutex_lock(&switch_lock);
	loaded = true;
	update_switch();
	mutex_unlock(&switch_lock);
	return 0;
}
module_init(takeover_init);

static void __exit takeover_exit(void)
{
	misc_deregister(&device);
	divert_stop();
}
module_exit(takeover_exit);

MODULE_DESCRIPTION("Serves a guest's futex calls from the table of tutex.ko");
MODULE_LICENSE("Dual MIT/GPL");
