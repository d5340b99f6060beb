// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling when a thread is spinning, and whether it will ever stop by itself. */
#include "runtime.h"

#define SPIN_WORK (60000 * STEP_WORK) /* a loop that takes this much is held to be endless */
#define SPIN_WORK_AGAIN (1500 * STEP_WORK) /* the same, if it has been endless in other company */
#define SPIN_WORK_MOST (10 * SPIN_WORK)
#define WRITING_TURNS 2 /* how often a loop that changes memory is explored in full */

static struct table endless;
static struct loop_op *latest;

/* Of the loop that is being run on: its steps and what they find; and how it was reached too. */
static uint64_t shape, instance;
static uint64_t spin_start, spin_limit = SPIN_WORK;

struct loop_op *loop_find(uint64_t key)
{
	for (unsigned int i = self->loop.length; i--;)
		if (self->loop.ops[i].key == key)
			return &self->loop.ops[i];
	return NULL;
}

/* Would doing @op again be more of the same? */
bool loop_repeats(const struct loop_op *op)
{
	return op->changes == self->loop.changes || op->turns >= WRITING_TURNS;
}

void loop_note(uint64_t key, const void *address, size_t size)
{
	struct loop *loop = &self->loop;

	latest = loop_find(key);
	if (!latest) {
		if (loop->length == LOOP_OPS_MAX)
			loop->length = 0;
		latest = &loop->ops[loop->length++];
		*latest = (struct loop_op){ key, address, size, .event = NO_EVENT };
	}
	if (latest->turns > self->most_turns && !self->naps)
		self->most_turns = latest->turns;
	latest->turns++;
	latest->time = ++loop->time;
	latest->changes = loop->changes;
}

struct loop_op *loop_latest(void)
{
	return latest;
}

static bool looks_at(const struct loop *loop, const void *address, size_t size)
{
	for (unsigned int i = 0; i < loop->length; i++)
		if (overlap(loop->ops[i].address, loop->ops[i].size, address, size))
			return true;
	return false;
}

/* This thread has changed those bytes. */
void loops_disturb(const void *address, size_t size)
{
	self->loop.changes++;
	for_each_thread(thread) {
		if (thread == self || !looks_at(&thread->loop, address, size))
			continue;
		thread->loop.length = 0;
		if (thread->status == PARKED)
			thread->status = READY;
	}
}

/* This thread has come round to @op. False if, left alone, it is known to go on for ever. */
bool loop_may_end(const struct loop_op *op)
{
	const struct loop *loop = &self->loop;
	uint64_t found = 0;

	spin_start = work;
	shape = 0;
	for (const struct loop_op *each = loop->ops; each < loop->ops + loop->length; each++) {
		if (each->time < op->time)
			continue;
		shape += each->key;
		if (each->size)
			found += mix(each->key, peek(each->address, each->size));
	}
	instance = mix(mix(shape, found), self->history);
	return run.script == SCRIPT_STALL || !table_has(&endless, instance);
}

static uint64_t patience(void)
{
	/* An execution that repeats an earlier one must get as far as that did. */
	if (run.script ? run.script == SCRIPT_STALL : !search_at_frontier())
		return SPIN_WORK_MOST;
	return table_has(&endless, shape) ? SPIN_WORK_AGAIN : spin_limit;
}

/* That loop has ended by itself. If it was a long one, so may others be. */
void loop_note_end(void)
{
	uint64_t ample = 2 * (work - spin_start);

	if (run.script == SCRIPT_STALL && ample > spin_limit)
		spin_limit = ample < SPIN_WORK_MOST ? ample : SPIN_WORK_MOST;
}

/* May that loop take another step? */
bool loop_spin_on(void)
{
	if (work - spin_start < SPIN_WORK_AGAIN || work - spin_start < patience())
		return true;

	if (!run.script)
		table_raise(&endless, instance, 0);
	table_raise(&endless, shape, 0);
	return false;
}
