// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A task is known by an address: a fiber's own, or one in a thread's local
 * storage. New tasks get the memory of finished ones, and with it their notes,
 * so nothing is ever removed and the table needs no lock.
 */
#include "notes.h"

#define SLOTS (2 * TASKS_MAX)

static struct notes *table;
static uint32_t tasks;
static __thread struct notes *threads_own;

void tutex_notes_start(void)
{
	if (!table)
		table = tutex_reserve(SLOTS * sizeof(*table), false);
}

static struct notes *find(const void *task, bool is_new)
{
	for (uint32_t at = tutex_hash_pair(0, (uintptr_t)task);; at++) {
		struct notes *notes = &table[at % SLOTS];
		const void *owner = tutex_peek(&notes->task);

		if (!owner && tutex_peek(&tasks) >= TASKS_MAX)
			return NULL;
		if (!owner && tutex_cas(&notes->task, &owner, task, __ATOMIC_RELAXED))
			__atomic_fetch_add(&tasks, 1, __ATOMIC_RELAXED);
		else if (owner != task)
			continue;

		if (is_new) {
			notes->wait = (struct open_wait){ 0 };
			notes->held_count = 0;
		}
		return notes;
	}
}

struct notes *tutex_notes(struct ledger *ledger, const struct tutex_event *event)
{
	const void *fiber = tutex_observed_thread.fiber;
	struct notes *notes;

	if (!fiber && !threads_own)
		threads_own = find(&threads_own, true);

	notes = fiber ? find(fiber, event->type == TUTEX_ON_FIBER_START) : threads_own;
	if (!notes)
		tutex_ledger_reach(ledger, LIMIT_TASKS);
	return notes;
}
