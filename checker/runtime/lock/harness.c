// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The test harness. Each thread takes the lock, uses the protected data, and releases it. */
#include "../../prelude.h"
#include "../runtime.h"

#pragma weak check_try_lock
#pragma weak check_read_lock
#pragma weak check_read_unlock

static bool readers_shared; /* in any execution */

bool readers_never_shared(void)
{
	return check_read_lock && !readers_shared;
}

EXPORT int check_thread(void)
{
	return self ? (int)self->id : 0;
}

/* No state of the lock code is on the stack between calls, so the history can be reset. */
static void begin(enum phase phase)
{
	self->phase = phase;
	self->history = 0;
	self->stack_escaped = false;
	self->kernel_entries = 0;
}

static void after_call(void)
{
	finish_access();
	self->stack_floor = __builtin_frame_address(0);
	self->loop.length = 0;
	self->spin.length = 0;
	self->spinning = false;
	note_progress();
	scenario_note_return();
}

static enum role choose_role(void)
{
	unsigned int roles = BIT(ROLE_LOCK);

	if (check_try_lock)
		roles |= BIT(ROLE_TRY);
	if (!check_read_lock != !check_read_unlock)
		give_up("it must define both check_read_lock() and check_read_unlock(), or neither");
	if (check_read_lock)
		roles |= BIT(ROLE_READ);
	return choose(roles, ROLE_LOCK);
}

static bool take(void)
{
	bool taken = true;

	self->role = choose_role();
	run.had_readers |= self->role == ROLE_READ;
	begin(LOCKING);
	trace(EVENT_CALL, NULL, 0, 0)->after = self->role;

	if (self->role == ROLE_TRY && check_try_lock)
		taken = check_try_lock(__check_subject.lock);
	else if (self->role == ROLE_READ && check_read_lock)
		check_read_lock(__check_subject.lock);
	else
		__check_subject.take(__check_subject.lock);
	after_call();
	return taken;
}

static void hold(void)
{
	static int entered[THREADS_MAX];
	struct event *event = trace(EVENT_ENTER, NULL, 0, 0);

	event->after = self->role;
	entered[self->id] = event_number(event);
	for_each_thread(other) {
		if (other->phase != INSIDE)
			continue;
		if (self->role != ROLE_READ || other->role != ROLE_READ)
			fail(FAULT_TWO_HOLDERS, entered[other->id]);
		readers_shared = true;
	}

	begin(INSIDE);
	run.last_owner = self->id;
	run.entries++;
	order_use_data(self->role != ROLE_READ, event);

	/* A critical section may take any time, so a switch here counts as no preemption. */
	reschedule();
}

static void release(void)
{
	begin(UNLOCKING);
	trace(EVENT_UNLOCK, NULL, 0, 0);
	if (self->role == ROLE_READ && check_read_unlock)
		check_read_unlock(__check_subject.lock);
	else
		__check_subject.release(__check_subject.lock);
	after_call();
	trace(EVENT_RETURN, NULL, 0, 0);
}

/* Would a reference count under the lock reach 0 here? Readers could not keep such a count. */
static bool is_last_user(void)
{
	if (run.last_owner != (int)self->id || self->phase != UNLOCKING || run.had_readers)
		return false;

	for_each_thread(other)
		if (other != self && other->status != FINISHED &&
		    (other->phase != UNLOCKING || other->round < run.bounds.rounds))
			return false;
	return true;
}

static bool wants_more(void)
{
	return self->round < run.bounds.rounds && !choose(BIT(0) | BIT(1), 0);
}

void run_rounds(void)
{
	do {
		self->round++;
		if (take()) {
			hold();
			release();
		} else {
			trace(EVENT_GIVE_UP, NULL, 0, 0);
		}
	} while (wants_more());

	if (!report->request.never_freed && is_last_user()) {
		run.lock_freed = true;
		trace(EVENT_FREE_LOCK, NULL, 0, 0);
	}
	self->status = FINISHED;
	reschedule();
	__builtin_unreachable();
}
