// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The mutex's slow paths.
 *
 * A locker that cannot get in adds itself to WAITERS and sleeps on the
 * semaphore. An unlocker takes one off WAITERS for each unit that it releases,
 * and marks what that unit means:
 *
 *     WOKEN    the mutex is free: get up and compete for it
 *     HANDED   the mutex is still locked, and is now yours
 *
 * Whoever acquires the unit clears the mark, and until then no other unit is
 * released. So there is never more than one, and its meaning is never in doubt.
 */
#include <errno.h>
#include <tutex/mutex.h>

#include "../backend/backend.h"
#include "backoff.h"
#include "../backend/deadline.h"
#include "field.h"
#include "../backend/process.h"
#include "../wait/sleep.h"
#include "../backend/tracepoint.h"

#define LOCKED TUTEX_MUTEX_LOCKED
#define WOKEN TUTEX_MUTEX_WOKEN
#define STARVING TUTEX_MUTEX_STARVING
#define HANDED TUTEX_MUTEX_HANDED
#define SHARING TUTEX_MUTEX_SHARING
#define GENERATION TUTEX_MUTEX_GENERATION
#define WAITERS TUTEX_MUTEX_WAITERS

#define ONE_UNIT (1ULL << 32)

/* How long the first waiter may go on losing before it asks for a handoff. */
#define STARVATION_NS 200000

/* How long to stand back while a unit that is not ours to hurry changes hands. */
#define NAP_NS 100000

/* One call of lock. */
struct locker {
	tutex_mutex_t *mutex;
	unsigned int sharing_flags;
	uint64_t first_woken_ns; /* 0 until then */
	uint64_t woken; /* WOKEN while that mark is ours to clear */
	uint64_t starving; /* STARVING once that mark is ours to set and clear */
};

void tutex_mutex_init_shared(tutex_mutex_t *mutex)
{
	mutex->both = tutex_sharing() * ONE(SHARING);
}

/*
 * A child of fork() inherits the state, but not the threads that it speaks of.
 * A wake or a handoff to one of those ghosts would never be passed on.
 */
static uint64_t without_ghosts(uint64_t state)
{
	uint64_t generation = tutex_peek(&tutex_process()->generation) * ONE(GENERATION) &
			      GENERATION;

	if ((state & SHARING) || (state & GENERATION) == generation)
		return state;
	return (state & (LOCKED | TUTEX_SEEN)) | generation;
}

/* Locking */

/*
 * Watch for the mutex to come free, for about as long as a sleep would cost.
 * Whoever is next in line stays longer: while it is awake, unlocks wake nobody.
 */
static void spin_while_locked(const struct locker *me, struct tutex_backoff *backoff)
{
	uint64_t seen;

	/* While somebody starves it will not come free: it goes from hand to hand. */
	do {
		seen = tutex_peek(&me->mutex->both);
		backoff->patient = me->woken || !(seen & (WAITERS | WOKEN));
	} while ((seen & (LOCKED | STARVING)) == LOCKED && tutex_backoff_spin(backoff));

	/* Shared semaphores on futex(2) have no tickets, so we could steal this handoff. */
	if ((seen & HANDED) && me->sharing_flags) {
		struct timespec nap = tutex_deadline_in(NAP_NS);

		tutex_sleep_on(&me->mutex->half.state, (uint32_t)seen, &nap, me->sharing_flags);
	}
}

/* True with the mutex taken; false with us counted among its waiters. */
static bool take_or_enlist(const struct locker *me)
{
	struct tutex_backoff backoff = { 0 };
	uint64_t seen, next;

	do {
		spin_while_locked(me, &backoff);
		seen = tutex_peek(&me->mutex->both);
		next = without_ghosts(seen) & ~me->woken;
		if (!(seen & LOCKED))
			next |= LOCKED;
		else if ((next & WAITERS) != WAITERS)
			next = (next + ONE(WAITERS)) | me->starving;
		else
			tutex_die("a mutex has too many waiters");
	} while (!tutex_cas(&me->mutex->both, &seen, next, __ATOMIC_ACQUIRE));

	tutex_trace(next & me->starving ? TUTEX_ON_STARVE : TUTEX_ON_STATE, MUTEX, me->mutex, next);
	return !(seen & LOCKED);
}

/* Take ourselves off WAITERS. False if an unlocker has done so: then a unit is due to us. */
static bool withdraw(const struct locker *me)
{
	uint64_t seen = tutex_peek(&me->mutex->both);

	while (seen & WAITERS) {
		uint64_t next = (seen - ONE(WAITERS)) & ~me->starving;

		if (tutex_cas(&me->mutex->both, &seen, next, __ATOMIC_RELAXED))
			return true;
	}
	return false;
}

/* True with a unit; false if the deadline passed and we have withdrawn. */
static bool await_unit(const struct locker *me, const struct timespec *deadline, unsigned int flags)
{
	uint32_t *sema = &me->mutex->half.sema;
	struct timespec nap;

	/* Who has been woken before has waited longest, and keeps its place at the front. */
	if (me->first_woken_ns)
		flags |= TUTEX_LIFO;

	while (tutex_sleep_for_unit(sema, deadline, flags | me->sharing_flags)) {
		if (withdraw(me))
			return false;

		/* Not for ever: a newcomer may take that unit, and leave us its place to give up. */
		nap = tutex_deadline_in(NAP_NS);
		deadline = &nap;
		flags = TUTEX_LIFO;
	}
	return true;
}

/* True if the unit that we acquired was the mutex itself. */
static bool accept_handoff(const struct locker *me)
{
	if (!(tutex_peek(&me->mutex->both) & HANDED))
		return false;

	__atomic_fetch_and(&me->mutex->both, ~(HANDED | me->starving), __ATOMIC_ACQUIRE);
	tutex_trace(TUTEX_ON_TICKET, MUTEX, me->mutex, tutex_peek(&me->mutex->both));
	return true;
}

/*
 * Go starts the clock at the first sleep. Ours starts at the first wake, when
 * a waiter has reached the front. Otherwise a long queue alone would make
 * everyone starve, and every unlock would cost a thread switch.
 */
static void note_woken(struct locker *me)
{
	uint64_t now = tutex_now_ns();

	me->woken = WOKEN;
	if (!me->first_woken_ns)
		me->first_woken_ns = now;
	else if (now - me->first_woken_ns >= STARVATION_NS)
		me->starving = STARVING;
}

int tutex_mutex_lock_slow(tutex_mutex_t *mutex, const struct timespec *deadline, unsigned int flags)
{
	struct locker me = {
		.mutex = mutex,
		.sharing_flags = tutex_sharing_flags(FIELD(tutex_peek(&mutex->both), SHARING)),
	};

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;

	while (!take_or_enlist(&me)) {
		if (!await_unit(&me, deadline, flags))
			return -ETIMEDOUT;
		if (accept_handoff(&me))
			break;
		note_woken(&me);
	}
	return 0;
}

/* Unlocking */

/*
 * Go frees the mutex first and then writes to it, to mark it WOKEN and add the
 * unit. Without a garbage collector that memory could be gone by then, so here
 * all three are one step, and what follows it uses only the address.
 */
void tutex_mutex_unlock_slow(tutex_mutex_t *mutex)
{
	uint64_t seen = tutex_peek(&mutex->both);
	unsigned int manner;
	uint64_t next;

	do {
		if ((seen & (LOCKED | HANDED)) != LOCKED)
			tutex_die("unlock of a mutex that is not locked");

		next = without_ghosts(seen);
		if (!tutex_mutex_needs_wake(next)) {
			next -= LOCKED;
			manner = 0;
		} else if (next & STARVING) {
			next = (next - ONE(WAITERS)) | HANDED;
			manner = TUTEX_HANDOFF;
		} else {
			next = (next - LOCKED - ONE(WAITERS) + ONE_UNIT) | WOKEN;
			manner = TUTEX_POSTED;
		}
	} while (!tutex_cas(&mutex->both, &seen, next, __ATOMIC_RELEASE));

	tutex_trace(next & HANDED ? TUTEX_ON_HANDOFF : TUTEX_ON_STATE, MUTEX, mutex, next);
	if (manner)
		tutex_give_unit(&mutex->half.sema,
				manner | tutex_release_flags(FIELD(seen, SHARING)));
}
