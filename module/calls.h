/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The core's five calls, and the steps of a wait and a wake that other operations reuse. */
#ifndef TUTEX_CALLS_H
#define TUTEX_CALLS_H

#include "table.h"

/* Each checks its @args, which are in kernel memory, and returns what docs/ioctl.md says. */
int tutex_op_wait(const struct tutex_wait_args *args);
int tutex_op_wake(const struct tutex_wake_args *args);
int tutex_op_wake_one(u64 address);
int tutex_op_acquire(const struct tutex_acquire_args *args);
int tutex_op_release(const struct tutex_word_args *args);

int tutex_waiter_get(struct tutex_waiter *waiter, const struct tutex_wait_args *args);
int tutex_finish_wait(struct tutex_waiter *waiter, int err);

int tutex_claim_waiters(struct tutex_walk *walk, int count, u32 bitset, struct list_head *claimed);
void tutex_unlock_and_unpark(struct tutex_bucket *a, struct tutex_bucket *b,
			     struct list_head *claimed, int n, enum tutex_placement placement)
	__releases(&a->lock);
int tutex_wake_key(struct tutex_key key, int count, u32 bitset, enum tutex_placement placement);

#endif /* TUTEX_CALLS_H */
