// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Explain a counterexample's fault in a few sentences that refer to its steps. */
#include "check.h"

#define KIND(kind) (1U << EVENT_##kind)
#define CHANGES (KIND(WRITE) | KIND(UPDATE))
#define ANY_THREAD THREADS_MAX

static const struct diagnosis *diagnosis;

/* Steps are numbered from 1. Step 0 means "none"; event_at(0) is the first event. */

static const struct event *event_at(size_t step)
{
	return step ? diagnosis->lines[step - 1].event : found->events;
}

static size_t step_of(long event)
{
	size_t step = diagnosis->length;

	while (step && event_at(step) - found->events > event)
		step--;
	return step;
}

/* The last step of one of @kinds that @thread took before the step @end. */
static size_t last_step(unsigned int thread, unsigned int kinds, size_t end)
{
	for (size_t step = end ? end - 1 : 0; step; step--)
		if ((thread == ANY_THREAD || event_at(step)->thread == thread) &&
		    (kinds >> event_at(step)->kind & 1))
			return step;
	return 0;
}

static size_t last_of_all(unsigned int thread, unsigned int kinds)
{
	return last_step(thread, kinds, diagnosis->length + 1);
}

static char who(size_t step)
{
	return thread_name(event_at(step)->thread);
}

static const char *word_at(size_t step)
{
	return name_of_word(event_at(step)->address, event_at(step)->size ?: 4);
}

/* A thread that read a word and then stored to it, while another changed or read it in between. */
static const char *split_update(void)
{
	for (size_t write = diagnosis->length; write; write--) {
		const struct event *store = event_at(write);
		size_t read = last_step(store->thread, ~(KIND(FENCE) | KIND(SPIN)), write);

		if (store->kind != EVENT_WRITE || !read || event_at(read)->kind != EVENT_READ ||
		    event_at(read)->address != store->address)
			continue;
		for (size_t between = write - 1; between > read; between--)
			if (event_at(between)->address == store->address &&
			    (CHANGES >> event_at(between)->kind & 1))
				return text(
					" %c read %s at step %zu and set it at step %zu, but %c changed it in between: a read and a write are not one atomic step.",
					who(write), word_at(write), read, write, who(between));
	}
	return "";
}

/* Point out an unusual but legal event in this execution, if there was one. */
static const char *contributing_cause(void)
{
	size_t step = last_of_all(ANY_THREAD, KIND(STALE_READ));

	if (step)
		return text(
			" At step %zu, %c did not yet see step %zu. That is allowed: a load may overtake an earlier store unless both are seq_cst or a seq_cst fence is between them, and relaxed accesses keep no order at all.",
			step, who(step), step_of(event_at(step)->source));

	step = last_of_all(ANY_THREAD, KIND(OVERWRITTEN));
	if (step)
		return text(
			" Step %zu takes effect after step %zu, and undoes it. Two threads' stores may land in either order, unless a release and an acquire come between them.",
			step_of(event_at(step)->source), step);

	step = last_of_all(ANY_THREAD, KIND(WEAK_FAILS));
	if (step)
		return text(
			" A weak compare-and-swap can fail as at step %zu: retry it, or use the strong one.",
			step);

	for (step = diagnosis->length; (step = last_step(ANY_THREAD, KIND(RESUME), step));)
		if (event_at(step)->after != WAKEUP_WOKEN && event_at(step)->after != WAKEUP_TICKET)
			return text(" A wait can end as at step %zu, though nobody woke it.", step);
	return split_update();
}

static char *two_holders(void)
{
	size_t first = step_of(found->conflict);

	return text("%c took the lock at step %zu and has not released it, yet %c gets it too.%s",
		    who(first), first, thread_name(found->last_thread), contributing_cause());
}

static char *weak_order(void)
{
	size_t first = step_of(found->conflict), read = diagnosis->length, write = 0;
	const char *effect = text(
		"The threads take turns, but nothing orders %c's critical section before %c's, so %c may see the guarded data out of date or half written.",
		who(first), who(read), who(read));

	/* Find the new owner's last read of another thread's write: that gave it the lock. */
	while (!write && (read = last_step(found->last_thread,
					   KIND(READ) | KIND(UPDATE) | KIND(CAS_FAILS), read))) {
		write = step_of(event_at(read)->source);
		if (write < first || event_at(write)->thread == found->last_thread)
			write = 0;
	}

	if (!write)
		return text("%s unlock() needs a release that lock() reads with an acquire.",
			    effect);
	if (found->lacks_acquire)
		return text("%s Step %zu is %s: taking a lock needs memory_order_acquire.", effect,
			    read, order_name(event_at(read)->order));
	return text("%s Step %zu is %s: releasing a lock needs memory_order_release.", effect,
		    write, order_name(event_at(write)->order));
}

static char *racing_steps(void)
{
	size_t first = step_of(found->conflict), last = diagnosis->length;

	if (found->conflict == NO_EVENT)
		return text(
			"%c uses %s at step %zu, but nothing orders that after its owner's own use of it. Publish it with a release, and read it with an acquire.",
			who(last), word_at(last), last);
	return text(
		"Steps %zu and %zu both use %s, and nothing orders them. One writes and one is not atomic, which C leaves undefined. Make it atomic, or put a release and an acquire between the two.",
		first, last, word_at(last));
}

static char *use_after_release(void)
{
	size_t last = diagnosis->length;

	return text(
		"%c uses %s at step %zu, after it has released the lock. By then the next owner may have freed it, as %c has. After the release, only its address may be used, for a wake.",
		who(last), word_at(last), last, who(last_of_all(ANY_THREAD, KIND(FREE_LOCK))));
}

static char *use_after_free(void)
{
	size_t last = diagnosis->length;

	if (found->conflict == NO_EVENT)
		return text("Step %zu uses %s, a local variable of a function that has returned.",
			    last, word_at(last));
	return text("Step %zu uses %s, which %c freed at step %zu.", last, word_at(last),
		    who(step_of(found->conflict)), step_of(found->conflict));
}

static const char *sleeper(unsigned int thread)
{
	size_t sleep = last_of_all(thread, KIND(SLEEP) | KIND(AWAIT_UNIT));
	size_t wake = last_of_all(ANY_THREAD, KIND(WAKE));
	const struct event *event = event_at(sleep);
	const char *state = text("%c has slept on %s since step %zu", thread_name(thread),
				 word_at(sleep), sleep);

	if (wake > sleep && event_at(wake)->address != event->address && !event_at(wake)->after)
		return text("%s, and the wake at step %zu is for another word. ", state, wake);
	if (wake > sleep && !event_at(wake)->after)
		return text(
			"%s, and the wake at step %zu does not match its wait: they must be of one interface, both private or both not, with a common bit and a count above 0. ",
			state, wake);
	if (wake && wake < sleep && event_at(wake)->address == event->address &&
	    !event_at(wake)->after)
		return text("%s: the wake at step %zu came too early, and is not remembered. ",
			    state, wake);
	if (event->after != event->before)
		return text("%s. That word is now %s, but no wake reached %c. ", state,
			    name_of_value(event, event->after), thread_name(thread));
	return text("%s. ", state);
}

static char *stuck(void)
{
	unsigned int spinners = 0;
	const char *states = "";

	for (unsigned int thread = 0; thread < THREADS_MAX; thread++) {
		if (found->endings[thread] == ENDING_ASLEEP)
			states = text("%s%s", states, sleeper(thread));
		spinners |= (found->endings[thread] == ENDING_SPINNING) << thread;
	}
	if (spinners)
		states = text("%s%s will go round a loop for ever. ", states,
			      text_of_threads(spinners));
	return text(
		"%sNobody is in the critical section, so no unlock() will come to end the wait.%s",
		states, contributing_cause());
}

static char *livelock(void)
{
	return "Each waiter changes the word just before the other's wait compares it, so neither gets to sleep. While the lock is held they enter the kernel again and again: a hundred times here. A waiter should write a value that the next waiter leaves as it is.";
}

static char *endless_loop(void)
{
	return text(
		"%c then runs on for ever, in a loop that looks at no shared memory. No other thread could end it.",
		thread_name(found->last_thread));
}

static char *crash(void)
{
	size_t last = diagnosis->length, read = last_step(found->last_thread, KIND(READ), last);
	const char *origin = "";

	if (read && read + 1 == last)
		origin = text(" Just before, it found %s in %s.",
			      name_of_value(event_at(read), event_at(read)->before), word_at(read));
	return text("%c %.*s.%s%s", thread_name(found->last_thread), (int)sizeof(found->message),
		    found->message, origin, contributing_cause());
}

void explain(struct diagnosis *result)
{
	static const struct {
		const char *name, *title;
		char *(*explain)(void);
	} faults[FAULT_COUNT] = {
		[FAULT_WEAK_ORDER] = { "weak-order", "the memory order is too weak", weak_order },
		[FAULT_DATA_RACE] = { "data-race", "data race", racing_steps },
		[FAULT_USE_AFTER_RELEASE] = { "use-after-release", "use after release",
					      use_after_release },
		[FAULT_USE_AFTER_FREE] = { "use-after-free", "use after free", use_after_free },
		[FAULT_TWO_HOLDERS] = { "two-holders", "two threads hold the lock", two_holders },
		[FAULT_LOST_WAKEUP] = { "lost-wakeup", "lost wakeup", stuck },
		[FAULT_DEADLOCK] = { "deadlock", "deadlock", stuck },
		[FAULT_LIVELOCK] = { "livelock", "the waiters keep each other awake", livelock },
		[FAULT_ENDLESS_LOOP] = { "endless-loop", "endless loop", endless_loop },
		[FAULT_CRASH] = { "crash", "crash", crash },
	};

	diagnosis = result;
	result->fault = faults[found->fault].name;
	result->title = faults[found->fault].title;
	result->explanation = faults[found->fault].explain ? faults[found->fault].explain() : "";
}
