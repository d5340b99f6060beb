/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the profiler and the order checker know about a task: a thread, or a fiber. */
#ifndef TUTEX_TASK_STATE_H
#define TUTEX_TASK_STATE_H

#include "profile_store.h"
#include "observer.h"

struct open_wait {
	const void *object; /* NULL if the task is not waiting */
	uint64_t since_ns;
	enum tutex_kind kind;
	uint32_t sleeps; /* how deeply they are nested, if the wait is for no lock */
	bool is_counted; /* it is counted among the lock's waiters */
};

struct held_lock {
	const void *lock;
	enum tutex_kind kind;
	uint32_t stack; /* where it was taken, if it has a rank */
};

struct task_state {
	const void *task;
	struct open_wait wait;
	uint32_t held_count;
	struct held_lock held[HELD_MAX];
};

void tutex_task_state_start(void);

/* The state of the task that caused @event. NULL if there is no room, which is noted in @store. */
struct task_state *tutex_task_state(struct profile_store *store, const struct tutex_event *event);

#endif /* TUTEX_TASK_STATE_H */
