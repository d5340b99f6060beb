/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_LINUX_H
#define TUTEX_LINUX_H

#include <tutex/base.h>

int tutex_linux_call(unsigned int command, void *args);

/*
 * This backend's semaphores are in user space, where a bad address would be a
 * crash. A caller that cannot trust @word asks here first: 0, -EFAULT or -EINVAL.
 */
int tutex_linux_check_semaphore(__u64 word, __u32 flags);

#endif /* TUTEX_LINUX_H */
