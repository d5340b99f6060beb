/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The semaphore table's sources, its calls as user space makes them, and what they promise. */
#ifndef SCENARIOS_SEMAPHORE_H
#define SCENARIOS_SEMAPHORE_H

#include "sema.c"
#include "sleeper.c"
#include "treap.c"
#include "word.c"

static u32 semaphore;

/*
 * Units given, minus units taken. A scenario has one unit, and only its owner
 * changes this count. So it is also a data race if a release does not happen
 * before the acquire that gets its unit.
 */
static int units_given;

/* True with a unit. */
static inline bool take(u32 flags)
{
	const struct tutex_acquire_args args = { .word = (unsigned long)&semaphore,
						 .flags = flags };
	int err = tutex_op_acquire(&args);

	if (!err)
		assert(--units_given == 0);
	else if (err == -ETIMEDOUT)
		assert(flags & TUTEX_TIMED);
	else
		assert(current->has_signal);
	return !err;
}

static inline void give(u32 flags)
{
	const struct tutex_word_args args = { .word = (unsigned long)&semaphore, .flags = flags };
	int woken;

	/* A killed task does not get back to user space, so only one that lives on calls this. */
	current->signals_are_fatal = false;
	units_given++;
	if (flags & TUTEX_POSTED)
		__atomic_fetch_add(&semaphore, 1, __ATOMIC_RELEASE);
	woken = tutex_op_release(&args);
	assert(woken == 0 || woken == 1);
}

static void scenario_set_up(void)
{
	tutex_sema_init();
}

static void scenario_check(void)
{
	const struct tutex_key key = { .offset = (unsigned long)&semaphore };
	const struct tutex_sema_root *root = tutex_sema_root_of(&key);

	assert(READ_ONCE(semaphore) == units_given);
	assert(atomic_read(&root->nwait) == 0 && !root->treap.top);
}

#endif /* SCENARIOS_SEMAPHORE_H */
