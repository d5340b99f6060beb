// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Explain a counterexample's fault in a few sentences that refer to its steps. */
#include "check.h"

#define ANY_THREAD THREADS_MAX
#define WAITERS_MAX 8 /* that are described one by one */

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
static size_t last_step(unsigned int thread, uint64_t kinds, size_t end)
{
	for (size_t step = end ? end - 1 : 0; step; step--)
		if ((thread == ANY_THREAD || event_at(step)->thread == thread) &&
		    is_one_of(event_at(step), kinds))
			return step;
	return 0;
}

static size_t last_of_all(unsigned int thread, uint64_t kinds)
{
	return last_step(thread, kinds, diagnosis->length + 1);
}

static const char *who(size_t step)
{
	return thread_name(event_at(step)->thread);
}

static const char *word_at(size_t step)
{
	return name_of_object(event_at(step));
}

/* A thread that read a word and then stored to it, while another changed or read it in between. */
static const char *split_update(void)
{
	for (size_t write = diagnosis->length; write; write--) {
		const struct event *store = event_at(write);
		size_t read = last_step(store->thread,
					~(KIND(FENCE) | KIND(SPIN) | KIND(PRINT) | KIND(ACQUIRE) |
					  KIND(RELEASE)),
					write);

		if (store->kind != EVENT_WRITE || !read || event_at(read)->kind != EVENT_READ ||
		    event_at(read)->address != store->address)
			continue;
		for (size_t between = write - 1; between > read; between--)
			if (event_at(between)->address == store->address &&
			    is_one_of(event_at(between), CHANGES))
				return text(
					" %s read %s at step %zu and set it at step %zu, but %s changed it in between: a read and a write are not one atomic step.",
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
			" At step %zu, %s did not yet see step %zu. That is allowed: a load may overtake an earlier store unless both are seq_cst or a seq_cst fence is between them, and relaxed accesses keep no order at all.",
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

	return text("%s took the lock at step %zu and has not released it, yet %s gets it too.%s",
		    who(first), first, thread_name(found->last_thread), contributing_cause());
}

static char *weak_order(void)
{
	size_t first = step_of(found->conflict), read = diagnosis->length, write = 0;
	const char *effect = text(
		"The threads take turns, but nothing orders %s's critical section before %s's, so %s may see the guarded data out of date or half written.",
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
			"%s uses %s at step %zu, but nothing orders that after its owner's own use of it. Publish it with a release, and read it with an acquire.",
			who(last), word_at(last), last);
	if (event_at(last)->order == ORDER_VOLATILE && event_at(first)->order == ORDER_VOLATILE)
		return text(
			"%s read %s, and writes it at step %zu, which undoes step %zu. A variable that is volatile is not atomic: hold a lock around the update, or use atomic_fetch_add().",
			who(last), word_at(last), last, first);
	if (found->schedule.program)
		return text(
			"Steps %zu and %zu both use %s, one of them writes it, and nothing orders them. C leaves that undefined. Hold the same lock at both, make one thread wait for the other, or use atomics with release and acquire.",
			first, last, word_at(first));
	return text(
		"Steps %zu and %zu both use %s, and nothing orders them. One writes and one is not atomic, which C leaves undefined. Make it atomic, or put a release and an acquire between the two.",
		first, last, word_at(last));
}

static char *use_after_release(void)
{
	size_t last = diagnosis->length;

	return text(
		"%s uses %s at step %zu, after it has released the lock. By then the next owner may have freed it, as %s has. After the release, only its address may be used, for a wake. This matters only if the lock is ever freed: if it is not, add --never-freed.",
		who(last), word_at(last), last, who(last_of_all(ANY_THREAD, KIND(FREE_LOCK))));
}

static char *use_after_free(void)
{
	size_t last = diagnosis->length;

	if (event_at(last)->kind == EVENT_FREE)
		return text(
			"Nothing makes step %zu wait for step %zu, so in another schedule %s uses %s after it is gone.",
			last, step_of(found->conflict), who(step_of(found->conflict)),
			word_at(step_of(found->conflict)));
	if (found->conflict == NO_EVENT)
		return text("Step %zu uses %s, a local variable of a function that has returned.",
			    last, word_at(last));
	return text("Step %zu uses %s, which %s freed at step %zu.", last, word_at(last),
		    who(step_of(found->conflict)), step_of(found->conflict));
}

/* The last step before @end that signalled the object of the step @sleep, or 0. */
static size_t last_signal(size_t sleep, size_t end)
{
	size_t step = end;

	while ((step = last_step(ANY_THREAD, KIND(WAKE), step)))
		if (event_at(step)->address == event_at(sleep)->address)
			break;
	return step;
}

static const char *posix_sleeper(size_t sleep)
{
	size_t signal = last_signal(sleep, diagnosis->length + 1);
	const char *state = text("%s has waited on %s since step %zu", who(sleep), word_at(sleep),
				 sleep);

	if (event_at(sleep)->object == OBJECT_BARRIER)
		return text("%s, for threads that never arrive. ", state);
	if (signal > sleep)
		return text("%s, and the signal at step %zu woke %s instead. ", state, signal,
			    text_of_threads(&event_at(signal)->others));
	if (signal && !event_at(signal)->after)
		return text("%s: the signal at step %zu came too early, and is not remembered. ",
			    state, signal);
	return text("%s, and no signal comes. ", state);
}

static const char *holder_of(const struct event *wait)
{
	unsigned int holder = HOLDER_OF(wait->before);
	size_t step = diagnosis->length + 1;

	if (holder >= found->threads)
		return "a reader holds";
	while ((step = last_step(holder, KIND(ACQUIRE), step)))
		if (event_at(step)->address == wait->address)
			break;
	return text("%s %s%s%s", holder == wait->thread ? "it" : thread_name(holder),
		    step ? text("locked at step %zu", step) : "holds",
		    holder == wait->thread ? " itself" : "",
		    found->endings[holder] == ENDING_DONE ? ", and never unlocked" : "");
}

static const char *blocked(unsigned int thread)
{
	size_t step = last_of_all(thread, KIND(BLOCK));
	const struct event *wait = event_at(step);

	if (!step || wait->object == OBJECT_THREAD)
		return "";
	if (wait->object == OBJECT_SEMAPHORE)
		return text("%s waits for %s, which is 0. ", who(step), word_at(step));
	return text("%s waits for %s, which %s. ", who(step), word_at(step), holder_of(wait));
}

static const char *sleeper(unsigned int thread)
{
	size_t sleep = last_of_all(thread, KIND(SLEEP) | KIND(AWAIT_UNIT));
	size_t wake = last_of_all(ANY_THREAD, KIND(WAKE));
	const struct event *event = event_at(sleep);
	const char *state = text("%s has slept on %s since step %zu", thread_name(thread),
				 word_at(sleep), sleep);

	if (!sleep)
		return "";
	if (event->object)
		return posix_sleeper(sleep);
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
		return text("%s. That word is now %s, but no wake reached %s. ", state,
			    name_of_value(event, event->after), thread_name(thread));
	return text("%s. ", state);
}

static char *stuck(void)
{
	struct thread_set spinners = { 0 }, others = { 0 };
	unsigned int described = 0;
	const char *states = "";

	for (unsigned int thread = 0; thread < found->threads; thread++) {
		const char *state = found->endings[thread] == ENDING_ASLEEP  ? sleeper(thread) :
				    found->endings[thread] == ENDING_BLOCKED ? blocked(thread) :
									       "";

		if (*state && ++described > WAITERS_MAX)
			set_add(&others, thread);
		else
			states = text("%s%s", states, state);
		if (found->endings[thread] == ENDING_SPINNING)
			set_add(&spinners, thread);
	}
	if (!set_is_empty(&others))
		states = text("%sThe same goes for %s. ", states, text_of_threads(&others));
	if (!set_is_empty(&spinners))
		states = text("%s%s will go round a loop for ever. ", states,
			      text_of_threads(&spinners));

	if (found->schedule.program)
		return text("%sNo thread can end the wait.%s", states, contributing_cause());
	return text(
		"%sNobody is in the critical section, so no unlock() will come to end the wait.%s%s",
		states, contributing_cause(),
		found->threads > 1 ?
			"" :
			" A lock must work with one thread alone. Code whose threads need each other, such as a barrier or a bounded buffer, is checked as a whole program: give it a main(), and no struct lock.");
}

static char *livelock(void)
{
	struct thread_set threads = { 0 };

	for (size_t step = step_of(found->cycle - 1L) + 1; step <= diagnosis->length; step++)
		set_add(&threads, event_at(step)->thread);
	if (found->schedule.scenario != SCENARIO_LOCKSTEP)
		return text(
			"Steps %zu to %zu can repeat for ever. %s keep running, but each undoes its own step to make way for another, and none gets further. Break the symmetry: let one go first, or back off for a random time.",
			step_of(found->cycle - 1L) + 1, diagnosis->length,
			text_of_threads(&threads));
	return "Each waiter changes the word just before the other's wait compares it, so neither gets to sleep. While the lock is held they enter the kernel again and again: a hundred times here. A waiter should write a value that the next waiter leaves as it is.";
}

static char *endless_loop(void)
{
	return text(
		"%s then runs on for ever, in a loop that looks at no shared memory. No other thread could end it.",
		thread_name(found->last_thread));
}

static char *crash(void)
{
	size_t last = diagnosis->length, read = last_step(found->last_thread, KIND(READ), last);
	const char *origin = "";

	if (read && read + 1 == last && found->fault == FAULT_CRASH)
		origin = text(" Just before, it found %s in %s.",
			      name_of_value(event_at(read), event_at(read)->before), word_at(read));
	return text("%s %s.%s%s", thread_name(found->last_thread),
		    last ? diagnosis->lines[last - 1].text : "crashes", origin,
		    contributing_cause());
}

static char *impossible(void)
{
	return text("In the schedules that were searched, %.*s.", (int)sizeof(found->message),
		    found->message);
}

static const struct {
	const char *name, *title;
	char *(*explain)(void);
} faults[FAULT_COUNT] = {
	[FAULT_NONE] = { "none", "no fault", NULL },
	[FAULT_WEAK_ORDER] = { "weak-order", "the memory order is too weak", weak_order },
	[FAULT_DATA_RACE] = { "data-race", "data race", racing_steps },
	[FAULT_USE_AFTER_RELEASE] = { "use-after-release", "use after release", use_after_release },
	[FAULT_USE_AFTER_FREE] = { "use-after-free", "use after free", use_after_free },
	[FAULT_TWO_HOLDERS] = { "two-holders", "two threads hold the lock", two_holders },
	[FAULT_LOST_WAKEUP] = { "lost-wakeup", "lost wakeup", stuck },
	[FAULT_DEADLOCK] = { "deadlock", "deadlock", stuck },
	[FAULT_LIVELOCK] = { "livelock", "livelock", livelock },
	[FAULT_ENDLESS_LOOP] = { "endless-loop", "endless loop", endless_loop },
	[FAULT_CRASH] = { "crash", "crash", crash },
	[FAULT_MISUSE] = { "misuse", "misuse of a lock or a thread", crash },
	[FAULT_IMPOSSIBLE] = { "impossible", "what must be possible is not", impossible },
};

const char *fault_name(enum fault fault)
{
	return faults[fault].name;
}

void explain(struct diagnosis *result)
{
	diagnosis = result;
	result->fault = faults[found->fault].name;
	result->title = faults[found->fault].title;
	if (found->fault == FAULT_LIVELOCK && found->schedule.scenario == SCENARIO_LOCKSTEP)
		result->title = "the waiters keep each other awake";
	if (found->fault == FAULT_CRASH && found->schedule.program &&
	    starts_with(found->message, "fails the assertion"))
		result->title = "failed assertion";
	result->explanation = faults[found->fault].explain ? faults[found->fault].explain() : "";
}
