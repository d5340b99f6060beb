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

/* Add @observer for good. Do it in start_observers(), or before the program has threads. */
void tutex_observe(struct tutex_observer *observer);

void tutex_notify_observers(const struct tutex_event *event);

/* Notify the observers of the sleeps and wakes that a CALL or a RETURN event stands for. */
void tutex_decode_call(const struct tutex_event *call);
void tutex_decode_return(const struct tutex_event *call);

#endif /* TUTEX_OBSERVER_H */
