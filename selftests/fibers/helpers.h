/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_SELFTESTS_FIBERS_HELPERS_H
#define TUTEX_SELFTESTS_FIBERS_HELPERS_H

#include "../../userlib/backend/sema_table.h"
#include "../locks/kinds.h"

static inline void start_workers(unsigned int workers)
{
	must(tutex_fiber_start_workers(workers, 0) == 0);
}

static inline tutex_fiber_t *spawn(void *(*function)(void *), void *argument)
{
	tutex_fiber_t *fiber;

	must(tutex_fiber_spawn(&fiber, NULL, function, argument) == 0);
	return fiber;
}

static inline void *join(tutex_fiber_t *fiber)
{
	void *result;

	must(tutex_fiber_join(fiber, &result) == 0);
	return result;
}

static inline void *in_fiber(void *(*function)(void *), void *argument)
{
	return join(spawn(function, argument));
}

/* How many wait on @word in the user-space table. */
static inline int parked_on(const void *word)
{
	return tutex_table_waiters((uintptr_t)word);
}

static inline void *return_argument(void *argument)
{
	return argument;
}

static inline void *acquire(void *sema)
{
	tutex_sema_acquire(sema);
	return NULL;
}

static inline void *release(void *sema)
{
	must(tutex_sema_release(sema) == 0);
	return NULL;
}

static inline void *raise_flag(void *flag)
{
	set_flag(flag, true);
	return NULL;
}

#endif /* TUTEX_SELFTESTS_FIBERS_HELPERS_H */
