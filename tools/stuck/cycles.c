// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A task is deadlocked if it waits for itself: for a lock whose holder waits for a lock whose
 * holder is that task, at any length. A wait that has a timeout ends, so it is not part of a cycle.
 */
#include "stuck.h"

static unsigned long visit;

/*
 * A task that starts others often has the addresses of their locks, and then joins them. So a cycle
 * that needs suspects counts only if all of its tasks wait for locks.
 */
static struct object *next_object(const struct task *task, enum certainty certainty)
{
	return task->timed || (certainty == POSSIBLE && !waits_for_lock(task)) ? NULL :
										 task->awaited;
}

static bool waits_for(struct task *waiter, const struct task *goal, enum certainty certainty)
{
	task_list_t pending = { 0 };
	bool found = false;

	visit++;
	ARRAY_PUSH(&pending, waiter);
	while (pending.count && !found) {
		struct object *object = next_object(pending.at[--pending.count], certainty);
		size_t first_new = pending.count;

		if (!object || object->visit == visit)
			continue;
		object->visit = visit;
		if (object->owner)
			ARRAY_PUSH(&pending, object->owner);
		if (certainty == POSSIBLE)
			for_each(suspect, object->suspects)
				ARRAY_PUSH(&pending, suspect);
		for (size_t i = first_new; i < pending.count; i++)
			found |= pending.at[i] == goal;
	}
	free(pending.at);
	return found;
}

static void find(struct target *target, enum certainty certainty)
{
	task_list_t firsts = { 0 };

	for_each(task, target->tasks) {
		if (task->deadlock || !waits_for(task, task, certainty))
			continue;

		task->deadlock = certainty;
		for_each(first, firsts)
			if (waits_for(task, first, certainty) && waits_for(first, task, certainty))
				task->cycle = first;
		if (!task->cycle) {
			task->cycle = task;
			ARRAY_PUSH(&firsts, task);
		}
	}
	free(firsts.at);
}

void cycles_find(struct target *target)
{
	find(target, CERTAIN);
	find(target, POSSIBLE);
}
