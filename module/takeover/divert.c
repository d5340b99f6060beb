// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Diverting Linux's functions to ours, as livepatch does. Each kernel function
 * begins with a no-op, which ftrace can turn into a call of ours. That changes
 * the saved instruction pointer, so the thread goes on in another function,
 * with the same arguments and return address.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/delay.h>
#include <linux/kprobes.h>

#include "takeover.h"

enum role {
	WAKES, /* always diverted: our table keeps its sleepers after the takeover is off */
	WAITS, /* diverted while the takeover is on */
	WAITS_IN_LINUX, /* never diverted, but wakes must now look in Linux's table too */
};

struct hook {
	const char *name;
	enum role role;
	void *replacement;
	void *original; /* if not NULL, where to store a pointer to Linux's version */
	unsigned long site; /* the address of the no-op */
};

/* The commonest come first. */
static struct hook hooks[] __read_mostly = {
	{ "futex_wake", WAKES, serve_wake, &linux_calls.wake },
	{ "futex_wait", WAITS, serve_wait },
	{ "futex_requeue", WAKES, serve_requeue, &linux_calls.requeue },
	{ "futex_wake_op", WAKES, serve_wake_op },
#if HAS_FUTEX2
	{ "__futex_wait", WAITS, serve_wait2 },
#endif
#ifdef CONFIG_ARM64
	{ "__arm64_sys_futex_waitv", WAITS, serve_waitv },
#else
	{ "__x64_sys_futex_waitv", WAITS, serve_waitv },
#endif
#ifdef CONFIG_IA32_EMULATION
	{ "__ia32_sys_futex_waitv", WAITS, serve_waitv },
#endif
	{ "futex_wait_restart", WAITS, serve_restart },
	{ "futex_lock_pi", WAITS_IN_LINUX },
	{ "futex_wait_requeue_pi", WAITS_IN_LINUX },
#if HAS_FUTEX2 && defined(CONFIG_IO_URING)
	{ "io_futex_wait", WAITS_IN_LINUX },
	{ "io_futexv_wait", WAITS_IN_LINUX },
#endif
};

struct linux_functions linux_calls __read_mostly;

/*
 * A thread that waits holds a reference to the module, so rmmod fails. A wake
 * is short, so rmmod waits for it instead. Only the sum over all CPUs has a meaning.
 */
DEFINE_PER_CPU(long, wakes_in_progress);

static noinline void divert_wait(const struct hook *hook, struct ftrace_regs *regs)
{
	if (hook->role == WAITS_IN_LINUX) {
		set_bit(WAITED_UNDIVERTED, &linux_table_used);
		smp_mb__after_atomic(); /* (A), for linux_table_empty() */
	} else if (READ_ONCE(takeover_on) && try_module_get(THIS_MODULE)) {
		ftrace_regs_set_instruction_pointer(regs, (unsigned long)hook->replacement);
	} else {
		smp_mb(); /* (A): turn_off() has set its bit, and now wakers see that */
	}
}

static void notrace divert(unsigned long site, unsigned long caller, struct ftrace_ops *ops,
			   struct ftrace_regs *regs)
{
	const struct hook *hook = hooks;

	while (hook->site != site)
		hook++;

	if (hook->role == WAKES) {
		this_cpu_inc(wakes_in_progress);
		ftrace_regs_set_instruction_pointer(regs, (unsigned long)hook->replacement);
	} else {
		divert_wait(hook, regs);
	}
}

/* PERMANENT: the sysctl that turns ftrace off would strand the sleepers in our table. */
static struct ftrace_ops ops = {
	.func = divert,
	.flags = FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_PERMANENT,
};

/* Finding Linux's functions */

static unsigned long (*lookup_name)(const char *name);
static bool name_missing;

/* kallsyms_lookup_name() is not exported, but a kprobe learns the address of any function. */
static int find_lookup_name(void)
{
	struct kprobe probe = { .symbol_name = "kallsyms_lookup_name",
				.flags = KPROBE_FLAG_DISABLED };
	int err = register_kprobe(&probe);

	if (err)
		return err;
	lookup_name = (void *)probe.addr;
	unregister_kprobe(&probe);
	return 0;
}

static void *find(const char *name)
{
	unsigned long address = lookup_name(name);

	if (!address) {
		pr_err("this kernel has no function %s\n", name);
		name_missing = true;
	}
	return (void *)address;
}

static int find_functions(void)
{
	unsigned long (*site_of)(void *function) = find("ftrace_location");

	linux_calls.get_key = find("get_futex_key");
	linux_calls.restart_wait = find("futex_wait_restart");
	linux_calls.no_restart = find("do_no_restart_syscall");
	if (HAS_ROBUST_UNLOCK)
		linux_calls.clear_pending = find("futex_robust_list_clear_pending");

	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		void *function = find(hook->name);

		if (name_missing)
			return -ENXIO;

		hook->site = site_of(function);
		if (!hook->site || ftrace_set_filter_ip(&ops, hook->site, false, false)) {
			pr_err("ftrace cannot divert %s\n", hook->name);
			return -ENXIO;
		}

		/* Enter Linux's version just after the no-op, and it is not diverted again. */
		if (hook->original)
			*(unsigned long *)hook->original = hook->site + MCOUNT_INSN_SIZE;
	}
	return 0;
}

/* Does the kernel allow a call through a pointer to land only on a marked instruction? */
static bool checks_indirect_calls(void)
{
#ifdef CONFIG_X86_KERNEL_IBT
	if (cpu_feature_enabled(X86_FEATURE_IBT))
		return true;
#endif
	return IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) || IS_ENABLED(CONFIG_CFI_CLANG) ||
	       IS_ENABLED(CONFIG_CFI);
}

int divert_start(void)
{
	int err;

	if (checks_indirect_calls()) {
		pr_err("this kernel checks indirect calls (IBT, BTI or CFI), which forbids ours\n");
		return -EOPNOTSUPP;
	}

	err = find_lookup_name() ?: find_functions() ?: register_ftrace_function(&ops);
	if (err)
		ftrace_free_filter(&ops);
	return err;
}

/* No wake begins any more, so each count only falls, and a sum of 0 is exact. */
static bool wakes_finished(void)
{
	long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(wakes_in_progress, cpu));
	return !sum;
}

void divert_stop(void)
{
	unregister_ftrace_function(&ops);
	ftrace_free_filter(&ops);
	while (!wakes_finished())
		msleep(20);

	/* A thread may still be in the few instructions between its count and its return. */
	synchronize_rcu_tasks();
}
