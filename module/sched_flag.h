/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The wake flag that puts a task on the waker's CPU. The scheduler keeps its
 * name, WF_CURRENT_CPU, private. Before 6.6 there is none, and 0 is a plain wake.
 */
#ifndef TUTEX_SCHED_FLAG_H
#define TUTEX_SCHED_FLAG_H

#include <linux/version.h>

#define TUTEX_WF_CURRENT_CPU (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 6, 0) ? 0x40 : 0)

#endif /* TUTEX_SCHED_FLAG_H */
