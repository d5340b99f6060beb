/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A greedy owner of a mutex, who beats its only waiter whenever the mutex allows that. */
#ifndef TUTEX_SELFTESTS_BARGING_H
#define TUTEX_SELFTESTS_BARGING_H

#include "kinds.h"

#define TURN (100 * MICROSECOND)

/* The threshold is at most a millisecond. A few more turns start its clock and hand over. */
#define MOST_TURNS (MILLISECOND / TURN + 4)

static inline bool mutex_has(struct lock *lock, uint64_t bits)
{
	return __atomic_load_n(&lock->mutex.both, __ATOMIC_RELAXED) & bits;
}

/* Keeps the mutex for a turn, and unlocks. True if it is ours again, with @waiter asleep. */
static inline bool barge(struct lock *lock, struct call *waiter)
{
	bool retaken;

	nap(TURN);
	freeze(waiter);
	tutex_mutex_unlock(&lock->mutex);
	retaken = tutex_mutex_trylock(&lock->mutex);
	thaw();

	if (retaken) {
		must(eventually(!mutex_has(lock, TUTEX_MUTEX_WOKEN)));
		must(await_sleepers(lock, 1));
	}
	return retaken;
}

/* Barges until the only waiter asks for a handoff. The mutex is still ours. */
static inline void starve(struct lock *lock, struct call *waiter)
{
	for (int turns = 0; !mutex_has(lock, TUTEX_MUTEX_STARVING); turns++)
		must(turns < MOST_TURNS && barge(lock, waiter));
}

#endif /* TUTEX_SELFTESTS_BARGING_H */
