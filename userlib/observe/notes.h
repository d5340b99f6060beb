/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the profiler and the order checker remember of a task: a thread, or a fiber. */
#ifndef TUTEX_NOTES_H
#define TUTEX_NOTES_H

#include "ledger.h"
#include "observer.h"

struct open_wait {
	const void *object; /* NULL if the task is not waiting */
	uint64_t since_ns;
	enum tutex_kind kind;
	uint32_t sleeps; /* how deeply they are nested, if the wait is for no lock */
	bool in_crowd; /* the lock's crowd counts it */
};

struct held_lock {
	const void *lock;
	enum tutex_kind kind;
	uint32_t stack; /* where it was taken, if it has a rank */
};

struct notes {
	const void *task;
	struct open_wait wait;
	uint32_t held_count;
	struct held_lock held[HELD_MAX];
};

void tutex_notes_start(void);

/* Those of the task that caused @event. NULL if there is no room, which @ledger is told. */
struct notes *tutex_notes(struct ledger *ledger, const struct tutex_event *event);

#endif /* TUTEX_NOTES_H */
