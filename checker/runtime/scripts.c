// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Long executions that no bounded search would reach, each under one fixed, unkind scheduler. */
#include "runtime.h"

#define SCRIPT_STEPS 20000 /* without progress; spinning does not count */
#define REFUSALS_MAX 100
#define NAPS_MAX 20
#define HOLD_NS 100000

static struct thread *const owner = &threads[0], *const waiter = &threads[1];

static struct thread *first_of(unsigned int ready)
{
	return &threads[__builtin_ctz(ready)];
}

/* The threads are busy, and get nowhere. */
void script_abandon(void)
{
	if (run.script == SCRIPT_STALL)
		report->measures.waiting = WAITING_SPINS;
	if (run.script == SCRIPT_BARGE)
		report->measures.overtakes = OVERTAKES_MAX;
	end_execution();
}

/* The owner stops for good in its critical section. How does the waiter wait? */
static struct thread *pick_stall(unsigned int ready)
{
	struct measures *measures = &report->measures;
	bool going = run.fruitless < SCRIPT_STEPS && waiter->idle_turns < NAPS_MAX;

	if (!waiter->idle_turns || (waiter->idle_turns == 1 && waiter->status != READY))
		measures->spins = waiter->most_turns;
	if (going && waiter->status == ASLEEP && waiter->sleep.deadline != NO_DEADLINE)
		kernel_time_out(waiter);
	if (going && waiter->status == READY)
		return waiter;

	if (waiter->status == ASLEEP && waiter->sleep.deadline == NO_DEADLINE)
		measures->waiting = WAITING_SLEEPS;
	else
		measures->waiting = waiter->naps >= NAPS_MAX / 2 ? WAITING_POLLS : WAITING_SPINS;
	end_execution();
}

/* The same with two waiters, who change places whenever one is about to wait. Do they settle? */
static struct thread *pick_lockstep(unsigned int ready)
{
	unsigned int others = ready & ~BIT(owner->id) & ~BIT(self->id);

	if (run.refusals >= REFUSALS_MAX)
		fail(FAULT_LIVELOCK, NO_EVENT);
	if (run.fruitless > SCRIPT_STEPS)
		end_execution();
	if (self != owner && self->status == READY && !(self->at_wait && others))
		return self;
	if (!others)
		end_execution();
	return first_of(others);
}

/* The waiter runs only while a rival holds the lock, or when no rival can run. */
static struct thread *pick_barge(unsigned int ready)
{
	unsigned int overtakes = run.entries - 1 - (waiter->phase == INSIDE);
	unsigned int rivals = ready & ~BIT(waiter->id);
	struct thread *holder = &threads[run.last_owner];

	if (overtakes > report->measures.overtakes)
		report->measures.overtakes = overtakes;
	if (waiter->phase == INSIDE || overtakes == OVERTAKES_MAX)
		end_execution();
	if (run.fruitless > SCRIPT_STEPS)
		script_abandon();

	if (holder->phase != INSIDE)
		return rivals & BIT(self->id) ? self : first_of(rivals ?: ready);

	/* Waiters who only disturb one another do not keep the holder from finishing. */
	for_each_thread(thread)
		if (thread != holder && thread->idle_turns > NAPS_MAX)
			ready &= ~BIT(thread->id);
	if (ready & BIT(waiter->id))
		return waiter;
	if (ready & ~BIT(holder->id))
		return first_of(ready & ~BIT(holder->id));
	run.now += HOLD_NS;
	return holder;
}

struct thread *script_pick(unsigned int ready)
{
	if (!run.entries || run.script == SCRIPT_ALONE)
		return first_of(ready);
	if (run.script == SCRIPT_STALL)
		return pick_stall(ready);
	return run.script == SCRIPT_LOCKSTEP ? pick_lockstep(ready) : pick_barge(ready);
}

/* A call of lock() or unlock() has returned. */
void script_note_return(void)
{
	struct measures *measures = &report->measures;
	uint32_t *most = self->phase == LOCKING ? &measures->lock_entries :
						  &measures->unlock_entries;

	if (run.script == SCRIPT_ALONE && self->kernel_entries > *most)
		*most = self->kernel_entries;
}

/* This thread tries a read-modify-write. */
void script_note_update(void)
{
	if (run.script == SCRIPT_STALL && self == waiter && report->measures.updates < UPDATES_MAX)
		report->measures.updates++;
}

/* This comes before the searches, to learn how long a waiter spins. They will find its faults. */
void stall_owner(void)
{
	follow(&(struct schedule){ .bounds = { .threads = 2, .rounds = 1 },
				   .script = SCRIPT_STALL,
				   .lenient = true });
}

void run_scripts(void)
{
	static const struct {
		enum script script;
		uint32_t threads, rounds;
		bool measures;
	} scripts[] = {
		{ SCRIPT_LOCKSTEP, 3, 1, false },
		{ SCRIPT_ALONE, 1, 3, true },
		{ SCRIPT_BARGE, 2, OVERTAKES_MAX + 1, true },
		{ SCRIPT_BARGE, 3, OVERTAKES_MAX + 1, true },
	};

	for (size_t i = 0; i < sizeof(scripts) / sizeof(*scripts); i++) {
		const struct schedule schedule = {
			.bounds = { .threads = scripts[i].threads, .rounds = scripts[i].rounds },
			.script = scripts[i].script,
		};

		if (scripts[i].threads > report->request.threads_max ||
		    (scripts[i].measures && !report->request.measure))
			continue;
		follow(&schedule);
		if (run.fault) {
			tell(&schedule);
			return;
		}
	}
}
