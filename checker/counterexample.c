// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Describe each event of a counterexample in a sentence, and leave out irrelevant ones. */
#include <string.h>

#include "check.h"

#define MANY_TIMES 2000

const struct counterexample *found;
static bool orders_matter;

const char *order_name(unsigned int order)
{
	static const char *const names[] = { "relaxed", "consume", "acquire",  "release",
					     "acq_rel", "seq_cst", "volatile", "not atomic" };

	return names[order % ARRAY_SIZE(names)];
}

static const char *describe_access(const struct event *event, const char *word)
{
	const char *before = name_of_value(event, event->before);
	const char *after = name_of_value(event, event->after);

	switch (event->kind) {
	case EVENT_READ:
		return text("reads %s: %s", word, before);
	case EVENT_WRITE:
		return event->unfinished ? text("writes to %s", word) :
					   text("sets %s to %s", word, after);
	case EVENT_UPDATE:
		return strcmp(before, after) ?
			       text("changes %s from %s to %s", word, before, after) :
			       text("finds %s already %s", word, before);
	case EVENT_CAS_FAILS:
		return text("fails to change %s: it is %s, not %s", word, before, after);
	case EVENT_STALE_READ:
		return text("reads %s: %s, a stale value; it is %s by now", word, before, after);
	case EVENT_OVERWRITTEN:
		return text("sets %s to %s, but another thread's %s lands later", word, after,
			    before);
	case EVENT_SLEEP:
		return text("goes to sleep on %s, which is %s", word, before);
	case EVENT_MISMATCH:
		return text("tries to sleep on %s, but it is %s, not %s", word, before, after);
	case EVENT_TAKE_UNIT:
		return text("takes a unit from %s, leaving %s", word, after);
	case EVENT_ADD_UNIT:
		return text("adds a unit to %s, making %s", word, after);
	default:
		return NULL;
	}
}

static const char *describe_kernel(const struct event *event, const char *word)
{
	static const char *const wakeups[] = {
		[WAKEUP_WOKEN] = "wakes up",
		[WAKEUP_SPURIOUS] = "wakes up spuriously: its wait returns 0",
		[WAKEUP_SIGNAL] = "is interrupted by a signal: its wait returns -EINTR",
		[WAKEUP_TIMEOUT] = "times out",
		[WAKEUP_TICKET] = "wakes up with that unit",
	};
	const char *whom = text_of_threads(event->after);

	switch (event->kind) {
	case EVENT_RESUME:
		return wakeups[event->after % ARRAY_SIZE(wakeups)];
	case EVENT_WAKE:
		return event->after ? text("wakes %s, asleep on %s", whom, word) :
				      text("calls wake on %s, which wakes nobody", word);
	case EVENT_REQUEUE:
		return text("moves %s from %s to %s", whom, word,
			    name_of_word(event->before, sizeof(uint32_t)));
	case EVENT_AWAIT_UNIT:
		return text("finds no unit in %s, and goes to sleep", word);
	case EVENT_HAND_UNIT:
		return text("hands a unit of %s to %s", word, whom);
	case EVENT_CLOCK_JUMP:
		return "reads the clock: a second has passed";
	default:
		return NULL;
	}
}

static const char *describe_other(const struct event *event, const char *word)
{
	static const char *const calls[] = { "lock", "check_try_lock", "check_read_lock" };

	switch (event->kind) {
	case EVENT_WEAK_FAILS:
		return text("fails to change %s for no reason, as a weak compare-and-swap may",
			    word);
	case EVENT_BULK:
		return text("%s %s", event->after ? "overwrites" : "copies", word);
	case EVENT_FENCE:
		return "passes a fence";
	case EVENT_CALL:
		return text("calls %s()", calls[event->after % ARRAY_SIZE(calls)]);
	case EVENT_ENTER:
		return event->after == ROLE_READ ? "HOLDS THE LOCK, to read" : "HOLDS THE LOCK";
	case EVENT_GIVE_UP:
		return "gives up, without the lock";
	case EVENT_UNLOCK:
		return "calls unlock()";
	case EVENT_RETURN:
		return "returns from unlock()";
	case EVENT_FREE_LOCK:
		return "is the lock's last user, and frees it";
	case EVENT_FREE:
		return text("frees %s", word);
	case EVENT_SPIN:
		return "spins";
	case EVENT_CRASH:
		return text("%.*s", (int)sizeof(found->message), found->message);
	default:
		return "... and so on ...";
	}
}

static char *describe(const struct event *event)
{
	bool whole = event->kind == EVENT_BULK || event->kind == EVENT_FREE;
	const char *word = name_of_word(event->address, whole ? 0 : event->size ?: 4);
	const char *action = describe_access(event, word) ?: describe_kernel(event, word);
	bool ordered = event->kind <= EVENT_FENCE && event->kind != EVENT_WEAK_FAILS;

	action = action ?: describe_other(event, word);
	/* Freed memory has no meaningful value. */
	if (event + 1 == found->events + found->length &&
	    (found->fault == FAULT_USE_AFTER_FREE || found->fault == FAULT_USE_AFTER_RELEASE))
		return text("%s %s", event->kind == EVENT_READ ? "reads" : "uses", word);
	if (ordered && orders_matter)
		action = text("%s (%s)", action, order_name(event->order));
	if (event->repeats >= MANY_TIMES)
		return text("%s [again and again]", action);
	return event->repeats ? text("%s [%u times]", action, event->repeats + 1) :
				text("%s", action);
}

static bool is_written(const struct event *read)
{
	for (const struct event *event = found->events; event < found->events + found->length;
	     event++)
		if ((event->kind == EVENT_WRITE || event->kind == EVENT_UPDATE) &&
		    event->address < read->address + read->size &&
		    read->address < event->address + event->size)
			return true;
	return false;
}

/* The same thread's next event if @direction is 1, or its previous one if it is -1. */
static const struct event *neighbour(const struct event *event, int direction)
{
	for (long i = event - found->events + direction; i >= 0 && i < found->length;
	     i += direction)
		if (found->events[i].thread == event->thread)
			return &found->events[i];
	return NULL;
}

static bool is_relevant(const struct event *event, struct place place)
{
	long number = event - found->events;

	if (number == found->conflict)
		return true;
	/* The crash that follows describes this access. */
	if (number + 1 < found->length && event[1].kind == EVENT_CRASH && event->size &&
	    !has_name(event->address))
		return false;

	switch (event->kind) {
	case EVENT_READ:
		/* A word that nobody writes is probably a constant. */
		return is_written(event) || number + 1 == found->length ||
		       (!place.library && (event->order != ORDER_PLAIN || event->repeats));
	case EVENT_FENCE:
		return orders_matter;
	case EVENT_CALL:
		return event->after != ROLE_LOCK || neighbour(event, -1) || !neighbour(event, 1);
	case EVENT_RETURN:
		return !neighbour(event, 1);
	default:
		return true;
	}
}

static void add_line(struct diagnosis *diagnosis, const struct event *event)
{
	struct step_line line = { event, symbols_place(event->frames), describe(event) };
	const struct step_line *last = diagnosis->length ?
					       &diagnosis->lines[diagnosis->length - 1] :
					       NULL;

	if (event->kind == EVENT_GAP)
		line.place = (struct place){ 0 };
	if (last && last->event->thread == event->thread && event->kind == EVENT_READ &&
	    last->place.line == line.place.line && !strcmp(last->text, line.text))
		return;
	if (is_relevant(event, line.place))
		diagnosis->lines[diagnosis->length++] = line;
}

const struct diagnosis *diagnose(const struct counterexample *counterexample)
{
	static struct diagnosis diagnosis;

	found = counterexample;
	orders_matter = found->fault == FAULT_WEAK_ORDER || found->fault == FAULT_DATA_RACE;
	for (uint32_t i = 0; i < found->length; i++)
		orders_matter |= found->events[i].kind == EVENT_STALE_READ ||
				 found->events[i].kind == EVENT_OVERWRITTEN;

	for (uint32_t i = 0; i < found->length; i++)
		add_line(&diagnosis, &found->events[i]);
	diagnosis.schedule = schedule_format(&found->schedule);
	explain(&diagnosis);
	return &diagnosis;
}
