/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Each open file of the device has a watch: a wait that poll() and epoll can wait for. */
#ifndef TUTEX_WATCH_H
#define TUTEX_WATCH_H

#include <linux/poll.h>

#include "tutex_abi.h"

struct tutex_watch;

struct tutex_watch *tutex_watch_alloc(void);
void tutex_watch_free(struct tutex_watch *watch);

int tutex_watch_arm(struct tutex_watch *watch, const struct tutex_wait_args *args);

/* 1 if the watch had been woken, else 0. */
int tutex_watch_disarm(struct tutex_watch *watch);

__poll_t tutex_watch_poll(struct tutex_watch *watch, struct file *file, poll_table *table);

#endif /* TUTEX_WATCH_H */
