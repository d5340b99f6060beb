// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Choose the thread that runs next. A switch away from a thread that could continue is a
 * preemption, and their number is bounded. Other switches are not counted.
 *
 * A spinning thread is parked until a word that it reads changes. That is a heuristic, so no
 * verdict depends on it: when all threads seem stuck, they first get a long run under a fair
 * scheduler, in which they may still make progress.
 */
#include "runtime.h"

#define IDLE_TURNS_MAX 4 /* then a thread is skipped, so that waiters cannot starve the rest */
#define STALLED_STEPS_MAX 1000 /* then a fair run starts */
#define FAIR_WORK (400000 * STEP_WORK)

static uint64_t random_state;
static unsigned int quantum;

static bool has_deadline(const struct thread *thread)
{
	return thread->status == ASLEEP && thread->sleep.deadline != NO_DEADLINE;
}

static void NORETURN stuck(void)
{
	bool asleep = false, finished = false;

	for_each_thread(thread) {
		asleep |= thread->status == ASLEEP && !has_deadline(thread);
		finished |= thread->status == FINISHED;
	}
	fail(asleep && finished ? FAULT_LOST_WAKEUP : FAULT_DEADLOCK, NO_EVENT);
	__builtin_unreachable();
}

/* Choose threads and time slices at random, with a fixed seed. */
static struct thread *pick_fairly(void)
{
	struct thread *runnable[THREADS_MAX], *next;
	unsigned int count = 0;

	for_each_thread(thread)
		if (thread->status == READY || thread->status == PARKED || has_deadline(thread))
			runnable[count++] = thread;
	if (!count)
		stuck();

	random_state = mix(random_state, 1);
	quantum = 1 + (random_state >> 32) % (random_state & BIT(20) ? 64 : 3);
	next = runnable[random_state % count];
	if (next->status == ASLEEP)
		kernel_time_out(next);
	next->status = READY;
	return next;
}

static struct thread *start_fair_run(void)
{
	run.fair = true;
	run.fair_since = work;
	self->spinning = false;
	random_state = 0;
	return pick_fairly();
}

static unsigned int ready_threads(void)
{
	unsigned int ready = 0;

	for_each_thread(thread) {
		if (thread->status == READY &&
		    (run.scenario || thread->idle_turns <= IDLE_TURNS_MAX))
			ready |= BIT(thread->id);
		/* Threads that have not started are interchangeable: try only one. */
		if (thread->phase == NOT_STARTED && report->request.symmetric && !run.scenario)
			break;
	}
	return ready;
}

/* With nothing else to do, time passes until the first deadline. */
static bool pass_time(void)
{
	struct thread *first = NULL;

	for_each_thread(thread)
		if (has_deadline(thread) &&
		    (!first || thread->sleep.deadline < first->sleep.deadline))
			first = thread;
	if (first)
		kernel_time_out(first);
	return first;
}

static bool all_finished(void)
{
	for_each_thread(thread)
		if (thread->status != FINISHED)
			return false;
	return true;
}

static struct thread *pick(bool preempting)
{
	unsigned int ready, next;

	if (self->status == FINISHED && all_finished())
		end_execution();
	if (run.fair)
		return pick_fairly();

	do {
		ready = ready_threads();
	} while (!ready && pass_time());
	if (!ready)
		return start_fair_run();
	if (run.scenario)
		return scenario_pick(ready);

	preempting = preempting && (ready & BIT(self->id));
	if (preempting && !run.left.preemptions)
		ready = BIT(self->id);
	if (ready & (ready - 1))
		search_visit(preempting);

	next = choose(ready, ready & BIT(self->id) ? self->id : (unsigned int)__builtin_ctz(ready));
	run.left.preemptions -= preempting && next != self->id;
	return &threads[next];
}

/* Let any thread run, and return when this one is ready and chosen. */
void reschedule(void)
{
	self->spinning = false;
	self->just_chosen = true;
	if (self->status != READY) {
		self->idle_turns++;
		if (self->status == ASLEEP)
			self->loop.length = 0;
	}
	switch_to(pick(false));
}

static void park(void)
{
	trace(EVENT_SPIN, NULL, 0, 0);
	self->status = PARKED;
	reschedule();
}

/* The loop may end by itself after a while. Try both: park the thread, and let it spin. */
static void handle_repeat(const struct loop_op *op)
{
	unsigned int options = BIT(false) | (loop_may_end(op) ? BIT(true) : 0);

	if (run.scenario ? options & BIT(true) : choose(options, false))
		self->spinning = true;
	else
		park();
}

static void keep_spinning(void)
{
	if (loop_may_continue())
		return;

	/* The search has tried parking it already. */
	if (!run.scenario)
		end_execution();
	park();
}

/* A scheduling point, before each step that other threads can observe. They may run here. */
void step(uintptr_t site, const void *address, size_t size)
{
	uint64_t path = self->calls[self->depth < CALLS_MAX ? self->depth : CALLS_MAX - 1].path;
	uint64_t key = mix(path + site, (uintptr_t)address);
	const struct loop_op *op = loop_find(key);
	bool repeats = op && loop_repeats(op);

	finish_access();
	work += STEP_WORK;
	run.last_step = work;
	observe(key);
	self->stack_floor = __builtin_frame_address(0);

	if (run.fair) {
		if (work - run.fair_since > FAIR_WORK)
			stuck();
		if (!--quantum)
			switch_to(pick_fairly());
	} else if (self->spinning && repeats) {
		keep_spinning();
	} else if (++run.stalled_steps > STALLED_STEPS_MAX && !run.scenario) {
		switch_to(start_fair_run());
	} else if (repeats) {
		handle_repeat(op);
	} else if (self->spinning) {
		loop_note_end();
		reschedule();
	} else if (!self->just_chosen) {
		switch_to(pick(true));
	}

	self->just_chosen = false;
	run.length += !self->spinning && !run.fair;
	loop_note(key, address, size);
}

/* Account for work that no other thread can observe. */
void note_work(unsigned int amount)
{
	work += amount;
	if (work - run.last_step <= PRIVATE_WORK_MAX)
		return;

	/* A scenario can legitimately drive an unbounded backoff this far. */
	if (run.scenario)
		scenario_abandon();
	fail(FAULT_ENDLESS_LOOP, NO_EVENT);
}

/* A call of lock() or unlock() has returned. */
void note_progress(void)
{
	run.fair = false;
	run.stalled_steps = 0;
	for_each_thread(thread)
		thread->idle_turns = 0;
}

static uint64_t thread_hash(const struct thread *thread)
{
	uint64_t hash = thread->status;

	if (thread->status == FINISHED)
		return hash;

	hash |= thread->phase << 2 | thread->role << 4 | thread->idle_turns << 6 |
		thread->loop.length << 12 | thread->clock_reads << 20 |
		(uint64_t)thread->round << 40;
	return mix(mix(hash, thread->history), sleep_hash(thread));
}

uint64_t threads_hash(void)
{
	uint64_t hash = mix(run.now,
			    (run.last_owner + 1) << 2 | run.had_readers << 1 | run.lock_freed);

	for_each_thread(thread)
		hash = mix(hash, thread_hash(thread));
	return hash;
}
