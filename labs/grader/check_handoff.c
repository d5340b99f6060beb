// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The mutex's steps, one at a time: what a search of schedules would pass, though it is slow. */
#include "../../userlib/locks/mutex.c"
#include "promise.h"

static void test_starving(tutex_mutex_t *mutex)
{
	struct locker me = { .mutex = mutex };
	uint64_t first;

	note_woken(&me);
	first = me.first_woken_ns;
	promise(me.woken == WOKEN, "note_woken() must set me->woken to WOKEN");
	promise(first && !me.starving, "a first wake must start the clock, and starves nobody");
	note_woken(&me);
	promise(me.first_woken_ns == first, "a later wake must not restart the clock");
	promise(!me.starving || tutex_now_ns() - first >= STARVATION_NS,
		"nobody starves before STARVATION_NS have passed");

	me.first_woken_ns -= STARVATION_NS;
	note_woken(&me);
	promise(me.starving == STARVING, "after STARVATION_NS, me->starving must be STARVING");
}

static void test_contract(void)
{
	static tutex_mutex_t mutex;
	const struct locker starved = { .mutex = &mutex, .starving = STARVING };
	const uint64_t idle = without_ghosts(0);

	test_starving(&mutex);

	mutex.both = idle + LOCKED + ONE(WAITERS);
	tutex_mutex_unlock_slow(&mutex);
	promise(mutex.both == idle + WOKEN + ONE_UNIT,
		"with a waiter that is not starving, an unlock must leave just WOKEN and one unit");
	promise(!accept_handoff(&starved), "without HANDED, accept_handoff() must return false");

	mutex.both = idle + LOCKED + STARVING + ONE(WAITERS);
	tutex_mutex_unlock_slow(&mutex);
	promise((uint32_t)mutex.both == idle + LOCKED + STARVING + HANDED,
		"a handoff must keep LOCKED and STARVING, set HANDED, and take one off WAITERS");
	promise(accept_handoff(&starved) && (uint32_t)mutex.both == idle + LOCKED,
		"accept_handoff() must return true, and clear HANDED and the caller's STARVING");

	mutex.both = idle + LOCKED + STARVING + HANDED;
	promise(accept_handoff(&(struct locker){ .mutex = &mutex }) && (mutex.both & STARVING),
		"accept_handoff() must leave the STARVING of another waiter");
}

#ifdef RACE
/* The first thread accepts a handoff, while the other joins the waiters and leaves again. */
static void test_race(void)
{
	static tutex_mutex_t mutex = { .both = LOCKED | HANDED };
	static bool accepting;

	if (!__atomic_exchange_n(&accepting, true, __ATOMIC_RELAXED)) {
		accept_handoff(&(struct locker){ .mutex = &mutex });
		return;
	}
	__atomic_fetch_add(&mutex.both, ONE(WAITERS), __ATOMIC_RELAXED);
	promise(__atomic_fetch_sub(&mutex.both, ONE(WAITERS), __ATOMIC_RELAXED) & WAITERS,
		"accept_handoff() must not undo another thread's change to WAITERS");
}
#endif

#include "contract.h"
