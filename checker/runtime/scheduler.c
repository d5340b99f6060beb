// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Who runs next. To switch away from a thread that could go on is a
 * preemption, and those are counted. All other switches are free.
 *
 * A thread that is going round a loop is parked until something that it looks
 * at changes. That is a guess, and so never the ground for a verdict: when all
 * threads seem stuck, they get a long fair run in which to prove otherwise.
 */
#include "runtime.h"

#define IDLE_TURNS_MAX 4 /* then a thread stands back, so that waiters cannot hog the schedule */
#define FRUITLESS_MAX 1000 /* steps, and then a fair run starts */
#define FAIR_WORK (400000 * STEP_WORK)

static uint64_t dice;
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

/* Threads and their time slices are drawn by lot, the same way each time. */
static struct thread *pick_fairly(void)
{
	struct thread *able[THREADS_MAX], *next;
	unsigned int count = 0;

	for_each_thread(thread)
		if (thread->status == READY || thread->status == PARKED || has_deadline(thread))
			able[count++] = thread;
	if (!count)
		stuck();

	dice = mix(dice, 1);
	quantum = 1 + (dice >> 32) % (dice & BIT(20) ? 64 : 3);
	next = able[dice % count];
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
	dice = 0;
	return pick_fairly();
}

static unsigned int ready_threads(void)
{
	unsigned int ready = 0;

	for_each_thread(thread) {
		if (thread->status == READY && (run.script || thread->idle_turns <= IDLE_TURNS_MAX))
			ready |= BIT(thread->id);
		/* Threads that have yet to start are all alike. */
		if (thread->phase == UNBORN && report->request.symmetric && !run.script)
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
	if (run.script)
		return script_pick(ready);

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

/* The loop may be one that gives up after a while. Both are tried: it waits, and it runs on. */
static void come_round_again(const struct loop_op *op)
{
	unsigned int options = BIT(false) | (loop_may_end(op) ? BIT(true) : 0);

	if (run.script ? options & BIT(true) : choose(options, false))
		self->spinning = true;
	else
		park();
}

static void keep_spinning(void)
{
	if (loop_spin_on())
		return;

	/* The search has tried parking it already. */
	if (!run.script)
		end_execution();
	park();
}

/* Called before all that other threads could notice. They may run before it returns. */
void step(uintptr_t site, const void *address, size_t size)
{
	uint64_t path = self->calls[self->depth < CALLS_MAX ? self->depth : CALLS_MAX - 1].path;
	uint64_t key = mix(path + site, (uintptr_t)address);
	const struct loop_op *op = loop_find(key);
	bool repeats = op && loop_repeats(op);

	settle();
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
	} else if (++run.fruitless > FRUITLESS_MAX && !run.script) {
		switch_to(start_fair_run());
	} else if (repeats) {
		come_round_again(op);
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

/* The thread has done something that no other can notice. */
void note_work(unsigned int amount)
{
	work += amount;
	if (work - run.last_step <= PRIVATE_WORK_MAX)
		return;

	/* A script may well drive a backoff that has no ceiling this far. */
	if (run.script)
		script_abandon();
	fail(FAULT_ENDLESS_LOOP, NO_EVENT);
}

/* A call of lock() or unlock() has returned. */
void note_progress(void)
{
	run.fair = false;
	run.fruitless = 0;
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
