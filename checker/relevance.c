// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Which of a program's events are worth showing? Start from the threads that the fault names. The
 * words that they looked at matter, and so does each thread that changed one of those, and so on.
 * Of those threads' steps, show the last ones on such words, and the locks held around them.
 */
#include "check.h"

#define LINES_WANTED 48
#define RACE_STEPS 3 /* of each thread */
#define FEW_THREADS 4

#define DATA                                                                            \
	(KIND(READ) | KIND(WRITE) | KIND(UPDATE) | KIND(CAS_FAILS) | KIND(WEAK_FAILS) | \
	 KIND(STALE_READ) | KIND(OVERWRITTEN) | KIND(BULK))
#define INFLUENCES                                                                          \
	(CHANGES | KIND(OVERWRITTEN) | KIND(WAKE) | KIND(REQUEUE) | KIND(TAKE_UNIT) |       \
	 KIND(ADD_UNIT) | KIND(HAND_UNIT) | KIND(ACQUIRE) | KIND(RELEASE) | KIND(DESTROY) | \
	 KIND(FREE))

/* For each thread, the end of its events that matter, or NULL if none do. */
static const struct event *horizons[THREADS_MAX];
static bool word_matters[EVENTS_MAX];
static bool *shown;

static size_t number_of(const struct event *event)
{
	return event - found->events;
}

static bool is_active(const struct event *event)
{
	return horizons[event->thread] && event < horizons[event->thread];
}

static bool same_word(const struct event *a, const struct event *b)
{
	return a->address && a->address < b->address + (b->size ?: 1) &&
	       b->address < a->address + (a->size ?: 1);
}

static bool is_standstill(void)
{
	return found->fault == FAULT_DEADLOCK || found->fault == FAULT_LOST_WAKEUP ||
	       found->fault == FAULT_LIVELOCK;
}

/* Is @event just another turn of a loop that never ends? One turn is shown before, and one after. */
bool repeats_earlier(const struct event *event)
{
	const struct event *cycle = found->events + found->cycle;

	if (!found->cycle || !is_standstill() || found->endings[event->thread] != ENDING_SPINNING)
		return false;
	if (event->kind == EVENT_GAP)
		return event >= cycle;

	for (const struct event *each = event < cycle ? found->events : cycle; each < event; each++)
		if (each->thread == event->thread && each->kind == event->kind &&
		    each->address == event->address && each->after == event->after &&
		    each->before == event->before &&
		    !memcmp(each->frames, event->frames, sizeof(each->frames)))
			return true;
	return false;
}

/* The event that undoes the locking @event, or NULL. */
static const struct event *release_of(const struct event *event)
{
	for (const struct event *each = event; each < found->events + found->length; each++)
		if (each->kind == EVENT_RELEASE && each->thread == event->thread &&
		    each->address == event->address)
			return each;
	return NULL;
}

static bool influences(const struct event *event)
{
	/* A lock that was released again keeps nobody waiting. */
	if (is_on_lock(event) && is_one_of(event, KIND(ACQUIRE) | KIND(RELEASE)))
		return event->kind == EVENT_ACQUIRE && !release_of(event);
	return is_one_of(event, INFLUENCES) || (event->kind == EVENT_BULK && event->after);
}

/* Does main() take this step before there is another thread? */
static bool is_setup(const struct event *event)
{
	for (const struct event *each = found->events; each < event; each++)
		if (each->kind == EVENT_CREATE)
			return false;
	return found->threads > 1;
}

/* How many threads use the word of @event? 0 if it never changes once they have started. */
static unsigned int sharers_of(const struct event *event)
{
	struct thread_set users = { 0 };
	unsigned int count = 0;
	bool changes = false;

	for_each_event(each) {
		if (!same_word(each, event))
			continue;
		count += !set_has(&users, each->thread);
		set_add(&users, each->thread);
		changes |= influences(each) && !is_setup(each);
	}
	return changes ? count : 0;
}

/* Could the value of ordinary data have led to the fault? */
static bool data_matters(const struct event *event)
{
	if (found->fault == FAULT_DATA_RACE)
		return event->order != ORDER_PLAIN;
	if (found->fault == FAULT_DEADLOCK)
		return found->endings[event->thread] != ENDING_BLOCKED;
	return true;
}

/*
 * Does @event depend on a word in a way that may explain the fault? One that many threads use, or
 * only one, does so only if it is the @nearest to the fault.
 */
static bool looks_at_word(const struct event *event, bool nearest)
{
	unsigned int sharers;

	if (!event->address ||
	    (is_on_lock(event) && is_one_of(event, KIND(ACQUIRE) | KIND(RELEASE))))
		return false;
	if (!is_one_of(event, DATA))
		return found->fault != FAULT_DATA_RACE || event->object == OBJECT_SEMAPHORE;
	if (!data_matters(event))
		return false;
	sharers = sharers_of(event);
	return nearest || (sharers > 1 && (sharers <= FEW_THREADS || !found->fault));
}

static void add_word(const struct event *event)
{
	for_each_event(each) {
		if (!same_word(each, event))
			continue;
		word_matters[number_of(each)] = true;
		/* A race is between its two threads alone. */
		if (influences(each) && !is_setup(each) && !is_active(each) &&
		    found->fault != FAULT_DATA_RACE)
			horizons[each->thread] = each + 1;
	}
}

static void find_threads_and_words(void)
{
	static bool visited[EVENTS_MAX];
	const struct event *end = found->events + found->length;
	struct thread_set looked = { 0 }; /* those whose last data access has been visited */
	bool grew = true;

	for (unsigned int id = 0; id < found->threads; id++)
		if (is_standstill() ? found->endings[id] > ENDING_RUNNING :
				      id == found->last_thread || !found->fault)
			horizons[id] = end;
	if (found->conflict != NO_EVENT) {
		horizons[found->events[found->conflict].thread] = end;
		add_word(&found->events[found->conflict]);
	}

	while (grew) {
		grew = false;
		for (size_t i = found->length; i--;) {
			const struct event *event = &found->events[i];
			bool nearest = horizons[event->thread] == end && is_one_of(event, DATA) &&
				       !set_has(&looked, event->thread);

			if (visited[i] || !is_active(event))
				continue;
			visited[i] = grew = true;
			if (nearest)
				set_add(&looked, event->thread);
			if (!word_matters[i] && looks_at_word(event, nearest))
				add_word(event);
		}
	}
}

static unsigned int active_threads(void)
{
	unsigned int count = 0;

	for (unsigned int id = 0; id < found->threads; id++)
		count += !!horizons[id];
	return count ?: 1;
}

/* Does this read only give the thread the value that it has just written or read? */
static bool tells_nothing_new(const struct event *read)
{
	if (read->kind != EVENT_READ || read + 2 >= found->events + found->length ||
	    found->endings[read->thread] == ENDING_SPINNING)
		return false;
	for (const struct event *each = read;
	     each-- > found->events && each->thread == read->thread;) {
		if (!is_one_of(each, DATA))
			return false;
		if (same_word(each, read))
			return true;
	}
	return false;
}

static bool is_candidate(const struct event *event)
{
	if (event->kind == EVENT_FINISH)
		return horizons[event->thread] && is_standstill();
	if (!is_active(event) || repeats_earlier(event) ||
	    (found->fault != FAULT_DATA_RACE && tells_nothing_new(event)))
		return false;

	switch (event->kind) {
	case EVENT_CREATE:
	case EVENT_JOIN:
		return horizons[event->after % THREADS_MAX] && !is_standstill() &&
		       active_threads() <= FEW_THREADS;
	case EVENT_RESUME:
		return found->fault != FAULT_DATA_RACE;
	case EVENT_FENCE:
	case EVENT_PRINT:
	case EVENT_EXIT:
	case EVENT_SPIN:
		return true;
	default:
		if (is_on_lock(event) && is_one_of(event, KIND(ACQUIRE) | KIND(RELEASE)))
			return !found->fault || found->fault == FAULT_LIVELOCK ||
			       (word_matters[number_of(event)] && influences(event));
		return word_matters[number_of(event)] &&
		       !(is_setup(event) && is_one_of(event, DATA));
	}
}

static bool is_essential(const struct event *event)
{
	return (long)number_of(event) == found->conflict ||
	       (number_of(event) + 1 == found->length && !is_standstill()) ||
	       is_one_of(event, KIND(BLOCK) | KIND(STALE_READ) | KIND(OVERWRITTEN));
}

static void show_last_steps(void)
{
	unsigned int share = found->fault ? RACE_STEPS + LINES_WANTED / active_threads() :
					    EVENTS_MAX;
	unsigned int counts[THREADS_MAX] = { 0 };

	if (found->fault == FAULT_DATA_RACE)
		share = RACE_STEPS;
	for (size_t i = found->length; i--;) {
		const struct event *event = &found->events[i];

		shown[i] = is_essential(event) ||
			   (is_candidate(event) && counts[event->thread]++ < share);
	}
}

/* Show the taking and releasing of each lock that is held around a step that is shown. */
static void show_critical_sections(void)
{
	for (size_t i = found->length; i--;) {
		const struct event *event = &found->events[i], *release, *end;

		if (event->kind != EVENT_ACQUIRE || !is_on_lock(event))
			continue;
		release = release_of(event);
		end = release ?: found->events + found->length;
		for (const struct event *inside = event + 1; inside < end && !shown[i]; inside++)
			shown[i] = inside->thread == event->thread && shown[number_of(inside)] &&
				   !is_one_of(inside, KIND(PRINT) | KIND(FENCE));
		if (release && shown[i])
			shown[number_of(release)] = true;
	}
}

void select_events(bool selected[EVENTS_MAX])
{
	shown = selected;
	find_threads_and_words();
	show_last_steps();
	if (found->fault != FAULT_LIVELOCK)
		show_critical_sections();
}
