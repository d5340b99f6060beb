/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A wait on a condition variable, step by step, so that it can be wrapped
 * around any kind of lock:
 *
 *     enter, unlock, sleep, leave, lock, pass_on
 */
#ifndef TUTEX_COND_STEPS_H
#define TUTEX_COND_STEPS_H

#include <tutex/cond.h>

struct tutex_cond_visit {
	tutex_cond_t *cond;
	unsigned int sharing_flags;
	uint32_t sequence, relay; /* as they were on entry */
	bool holds_baton; /* a broadcast's next waiter depends on us */
	uint64_t kernel_entries; /* as they were on leaving */
};

/* Call with the lock held: two that entered at once could be counted as one. */
struct tutex_cond_visit tutex_cond_enter(tutex_cond_t *cond);

/* 0 or -ETIMEDOUT. */
int tutex_cond_sleep(const struct tutex_cond_visit *visit, const struct timespec *deadline,
		     unsigned int flags);

/* Takes the sleep's result and returns the wait's. The last step that touches the variable. */
int tutex_cond_leave(struct tutex_cond_visit *visit, int err);

void tutex_cond_pass_on(const struct tutex_cond_visit *visit);

#endif /* TUTEX_COND_STEPS_H */
