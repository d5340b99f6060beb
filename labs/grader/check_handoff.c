// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tests the mutex's steps one at a time, for mistakes that leave it correct but slow. */
#include "../../userlib/locks/mutex.c"
#include "require.h"

static void test_starving(tutex_mutex_t *mutex)
{
	struct locker me = { .mutex = mutex };
	uint64_t first;

	note_woken(&me);
	first = me.first_woken_ns;
	require(me.woken == WOKEN, "note_woken() must set me->woken to WOKEN");
	require(first && !me.starving,
		"a first wake must start the clock, and must not set me->starving");
	note_woken(&me);
	require(me.first_woken_ns == first, "a later wake must not restart the clock");
	require(!me.starving || tutex_now_ns() - first >= STARVATION_NS,
		"nobody starves before STARVATION_NS have passed");

	me.first_woken_ns -= STARVATION_NS;
	note_woken(&me);
	require(me.starving == STARVING, "after STARVATION_NS, me->starving must be STARVING");
}

static void test_contract(void)
{
	static tutex_mutex_t mutex;
	const struct locker starved = { .mutex = &mutex, .starving = STARVING };
	const uint64_t idle = LOCAL_BITS();

	test_starving(&mutex);

	mutex.both = idle + LOCKED + ONE(WAITERS);
	tutex_mutex_unlock_slow(&mutex);
	require(mutex.both == idle + WOKEN + ONE_UNIT,
		"with a waiter that is not starving, an unlock must leave just WOKEN and one unit");
	require(!accept_handoff(&starved), "without HANDED, accept_handoff() must return false");

	mutex.both = idle + LOCKED + STARVING + ONE(WAITERS);
	tutex_mutex_unlock_slow(&mutex);
	require((uint32_t)mutex.both == idle + LOCKED + STARVING + HANDED,
		"a handoff must keep LOCKED and STARVING, set HANDED, and take one off WAITERS");
	require(accept_handoff(&starved) && (uint32_t)mutex.both == idle + LOCKED,
		"accept_handoff() must return true, and clear HANDED and the caller's STARVING");

	mutex.both = idle + LOCKED + STARVING + HANDED;
	require(accept_handoff(&(struct locker){ .mutex = &mutex }) && (mutex.both & STARVING),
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
	require(__atomic_fetch_sub(&mutex.both, ONE(WAITERS), __ATOMIC_RELAXED) & WAITERS,
		"accept_handoff() must not undo another thread's change to WAITERS");
}
#endif

#include "contract.h"
