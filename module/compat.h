/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Everything that depends on the kernel's version. */
#ifndef TUTEX_COMPAT_H
#define TUTEX_COMPAT_H

#include <linux/version.h>

/*
 * The wake flag that puts a task on the waker's CPU. The scheduler keeps its
 * name, WF_CURRENT_CPU, private. Before 6.6 there is none, and 0 is a plain wake.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 6, 0)
#define TUTEX_WF_CURRENT_CPU 0x40
#else
#define TUTEX_WF_CURRENT_CPU 0
#endif

#endif /* TUTEX_COMPAT_H */
