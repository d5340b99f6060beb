// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A task is known by an address: a fiber's own, or one in a thread's local
 * storage. New tasks get the memory of finished ones, and with it their entries,
 * so nothing is ever removed and the table needs no lock.
 */
#include <string.h>

#include "task_state.h"

#define SLOTS (2 * TASKS_MAX)

static struct task_state *table;
static uint32_t tasks;

void tutex_task_state_start(void)
{
	if (!table)
		table = tutex_reserve(SLOTS * sizeof(*table), false);
}

static struct task_state *find(const void *task, bool is_new)
{
	for (uint32_t at = tutex_hash_pair(0, (uintptr_t)task);; at++) {
		struct task_state *state = &table[at % SLOTS];
		const void *owner = tutex_peek(&state->task);

		if (!owner && tutex_peek(&tasks) >= TASKS_MAX)
			return NULL;
		if (!owner && tutex_cas(&state->task, &owner, task, __ATOMIC_RELAXED))
			__atomic_fetch_add(&tasks, 1, __ATOMIC_RELAXED);
		else if (owner != task)
			continue;

		if (is_new) {
			state->wait = (struct open_wait){ 0 };
			memset(state->shared, 0, sizeof(state->shared));
			state->pins.pid = 0;
			state->held_count = 0;
		}
		return state;
	}
}

struct task_state *tutex_task_state(struct profile_store *store, const struct tutex_event *event)
{
	struct tutex_observed_thread *thread = &tutex_observed_thread;
	struct task_state *state;

	if (!thread->fiber && !thread->state)
		thread->state = find(thread, true);

	state = tutex_thread_task();
	if (thread->fiber)
		state = find(thread->fiber, event->type == TUTEX_ON_FIBER_START);
	if (!state)
		tutex_store_note_limit(store, LIMIT_TASKS);
	return state;
}
