/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the observers know about a task: a thread, or a fiber. */
#ifndef TUTEX_TASK_STATE_H
#define TUTEX_TASK_STATE_H

#include "profile_store.h"
#include "observer.h"

#define PINNED_HOLDS_MAX 16
#define SHARED_HOLDS_MAX 8

struct open_wait {
	uint64_t since_ns;
	uint32_t lock; /* its record, or 0 if the task is not waiting */
	uint32_t site;
	uint32_t sleeps; /* how deeply they are nested, if the wait is for no lock */
	uint32_t task, process; /* the task's record, and the process that it is for */
};

struct held_lock {
	const void *lock;
	enum tutex_kind kind;
	uint32_t stack; /* where it was taken, if it has a rank */
};

/* A hold, a wait or a sleep whose entry in the event log is pinned. */
struct pin {
	struct log_entry *entry;
	uint32_t ns; /* the low half of the entry's time, to know it by */
	bool is_spare; /* the entry is not in the recording yet */
};

struct pins {
	pid_t pid; /* the process that made them */
	uint32_t sleeps, hold_count;
	struct pin wait, sleep, holds[PINNED_HOLDS_MAX];
};

struct task_state {
	const void *task;
	struct open_wait wait;
	struct timed_hold shared[SHARED_HOLDS_MAX]; /* of read locks and semaphores, latest first */
	struct pins pins;
	uint32_t held_count;
	struct held_lock held[HELD_MAX];
};

void tutex_task_state_start(void);

/* The state of the task that caused @event. NULL if there is no room, which is noted in @store. */
struct task_state *tutex_task_state(struct profile_store *store, const struct tutex_event *event);

/* The same at less cost, but NULL in a fiber or before a thread's first event. */
static inline struct task_state *tutex_thread_task(void)
{
	return tutex_observed_thread.fiber ? NULL : tutex_observed_thread.state;
}

#endif /* TUTEX_TASK_STATE_H */
