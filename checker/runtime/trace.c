// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Record the events of one execution, for the command to explain. */
#include <execinfo.h>

#include "runtime.h"

/* How many events are recorded from a loop that may be endless. */
#define LOOP_EVENTS_MAX 14

bool tracing;

static struct event dummy_event;
static unsigned int loop_events;

/* An event that the caller can fill in as usual, but that is not recorded. */
struct event *untraced(enum event_kind kind)
{
	dummy_event.kind = kind;
	return &dummy_event;
}

/* The caller fills in the values. */
struct event *trace(enum event_kind kind, const void *address, size_t size, int order)
{
	struct counterexample *found = &report->found;
	bool milestone = kind >= EVENT_CALL && kind != EVENT_SPIN && kind != EVENT_FREE;
	struct event *event;

	if (!tracing)
		return untraced(kind);

	if (milestone || !(run.fair || self->spinning || run.scenario == SCENARIO_LOCKSTEP))
		loop_events = 0;
	else if (++loop_events > LOOP_EVENTS_MAX + 1)
		return untraced(kind);

	/* When the trace is full, each event replaces the last one, and a gap is marked. */
	if (found->length == EVENTS_MAX)
		found->events[--found->length - 1].kind = EVENT_GAP;

	event = &found->events[found->length++];
	*event = (struct event){ kind,	self->id, size,
				 order, NO_EVENT, .address = (uintptr_t)address };
	if (loop_events > LOOP_EVENTS_MAX) {
		event->kind = EVENT_GAP;
		return untraced(kind);
	}
	backtrace((void **)event->frames, FRAMES_MAX);
	return event;
}

/* As trace(), just after a step(). Another iteration of a loop only increments a count. */
struct event *trace_step(enum event_kind kind, const void *address, size_t size, int order)
{
	struct loop_op *op = loop_latest();
	struct event *event;

	if (!tracing)
		return untraced(kind);

	if (op->event != NO_EVENT && (self->spinning || run.fair)) {
		event = &report->found.events[op->event];
		if (event->kind == kind && event->before == (size ? peek(address, size) : 0)) {
			event->repeats++;
			return untraced(kind);
		}
	}
	event = trace(kind, address, size, order);
	op->event = event_number(event);
	return event;
}

int event_number(const struct event *event)
{
	return event == &dummy_event ? NO_EVENT : (int)(event - report->found.events);
}

static enum ending ending_of(const struct thread *thread)
{
	const struct sleep *sleep = &thread->sleep;

	if (thread->status == FINISHED)
		return ENDING_DONE;
	if (thread->status != ASLEEP || sleep->deadline != NO_DEADLINE)
		return ENDING_SPINNING;

	if (sleep->event != NO_EVENT)
		report->found.events[sleep->event].after = peek(sleep->word, sleep->size);
	return ENDING_ASLEEP;
}

/* Run @schedule once more, and put all that happens in the report. */
void trace_schedule(const struct schedule *schedule)
{
	struct counterexample *found = &report->found;
	void *frame;

	/* The first call loads a library, which must not happen in a signal handler. */
	backtrace(&frame, 1);

	memset(found, 0, sizeof(*found));
	found->schedule = *schedule;
	found->conflict = NO_EVENT;
	tracing = true;
	follow(schedule);
	tracing = false;
	if (!run.fault && !report->request.replay)
		give_up("a fault did not happen again on the same schedule: does the code read a variable that it never set?");

	for_each_thread(thread)
		found->endings[thread->id] = ending_of(thread);
	found->lock = (struct region){ (uintptr_t)__check_subject.lock, __check_subject.size };
	memcpy(found->stacks, stacks, sizeof(stacks));
	memcpy(found->locals, locals, sizeof(locals));
	heap_describe(found->blocks);
	found->fault = run.fault;
}
