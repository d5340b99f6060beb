/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_OBSERVER_H
#define TUTEX_OBSERVER_H

#include "../backend/tracepoint.h"

/*
 * An observer runs in the thread of the event, perhaps in a signal handler or
 * within malloc(). It must not wait for the program's locks, switch fibers or
 * pass a cancellation point. errno is saved for it. Unless it is @reentrant, it
 * is not called while any observer is already running in that thread.
 */
struct tutex_observer {
	void (*see)(const struct tutex_event *event);
	bool reentrant;
	struct tutex_observer *next;
};

/* What earlier events have told of the calling thread. */
struct tutex_observed_thread {
	const void *fiber; /* the one that it runs, or NULL */
	bool is_worker;
	uint32_t backend; /* of its last call, or 0 */
};

extern __thread struct tutex_observed_thread tutex_observed_thread;

/* Each adds its observer, if the environment says that its tool runs this program. */
void tutex_journal_start(void);
void tutex_profile_start(void);
void tutex_order_start(void);

/* Record where the program's files are loaded, if it is being recorded. */
void tutex_journal_list_files(void);

/* Add @observer permanently. Only the three start functions call this. */
void tutex_observe(struct tutex_observer *observer);

void tutex_notify_observers(const struct tutex_event *event);

/* Notify the observers of the sleeps and wakes that a CALL or a RETURN event stands for. */
void tutex_decode_call(const struct tutex_event *call);
void tutex_decode_return(const struct tutex_event *call);

#endif /* TUTEX_OBSERVER_H */
