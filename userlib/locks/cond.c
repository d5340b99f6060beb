// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A waiter notes the sequence while it holds the mutex, and sleeps only if
 * that is unchanged. A signal advances the sequence and wakes one sleeper, so
 * a waiter on its way to sleep cannot miss it. The counters are only ever
 * compared for equality, so they may wrap.
 */
#undef TUTEX_UNOBSERVED /* the mutex in here is the program's own */

#include <errno.h>

#include "../backend/backend.h"
#include "backoff.h"
#include "cond_steps.h"
#include "../backend/deadline.h"
#include "../wait/sleep.h"
#include "../backend/tracepoint.h"

#define DESTROYING 0x80000000U /* in users */

/* How many a waiter calls from the relay when the mutex is keeping up. */
#define RELAY_FAN_OUT 8

static uint64_t pack(uint32_t sequence, uint32_t unsignalled)
{
	return (uint64_t)unsignalled << 32 | sequence;
}

static uint32_t sequence_of(uint64_t both)
{
	return (uint32_t)both;
}

static uint32_t unsignalled_of(uint64_t both)
{
	return (uint32_t)(both >> 32);
}

void tutex_cond_init_shared(tutex_cond_t *cond)
{
	*cond = (tutex_cond_t){ .sharing = tutex_sharing() };
}

static void wake_one(const uint32_t *word, unsigned int sharing_flags)
{
	tutex_unpark_fibers(word, 1, sharing_flags);
	if (tutex_threads_may_sleep_on(word, sharing_flags))
		tutex_wake_as_owner(word, 1, sharing_flags);
}

static uint32_t add_user(tutex_cond_t *cond)
{
	return __atomic_add_fetch(&cond->users, 1, __ATOMIC_RELAXED);
}

/* After this, @cond may be freed. Returns how many users remain. */
static uint32_t drop_user(tutex_cond_t *cond, unsigned int sharing_flags)
{
	uint32_t users = __atomic_sub_fetch(&cond->users, 1, __ATOMIC_RELEASE);

	if (users & DESTROYING)
		wake_one(&cond->users, sharing_flags);
	return users & ~DESTROYING;
}

void tutex_cond_destroy(tutex_cond_t *cond)
{
	unsigned int sharing_flags = tutex_sharing_flags(cond->sharing);
	uint32_t users = __atomic_or_fetch(&cond->users, DESTROYING, __ATOMIC_ACQUIRE);

	while (users != DESTROYING) {
		/* Our caller may hold the mutex, and then a broadcast's relay stands still. */
		if (tutex_threads_may_sleep_on(&cond->half.sequence, sharing_flags))
			tutex_wake(&cond->relay, TUTEX_WAKE_ALL, sharing_flags);
		tutex_sleep_or_park(&cond->users, users, NULL, sharing_flags);
		users = __atomic_load_n(&cond->users, __ATOMIC_ACQUIRE);
	}
	__atomic_store_n(&cond->users, 0, __ATOMIC_RELAXED);
}

/* Waiting */

struct tutex_cond_visit tutex_cond_enter(tutex_cond_t *cond)
{
	struct tutex_cond_visit visit = {
		.cond = cond,
		.sharing_flags = tutex_sharing_flags(cond->sharing),
		.relay = __atomic_load_n(&cond->relay, __ATOMIC_ACQUIRE),
	};
	uint32_t users = add_user(cond);
	uint64_t seen = tutex_peek(&cond->both);
	uint32_t unsignalled;

	/* One signal can release several waiters, so the count drifts up. Here it is trimmed. */
	do {
		visit.sequence = sequence_of(seen);
		unsignalled = unsignalled_of(seen) < users ? unsignalled_of(seen) + 1 : users;
	} while (!tutex_cas(&cond->both, &seen, pack(visit.sequence, unsignalled),
			    __ATOMIC_ACQ_REL));
	return visit;
}

/*
 * A lone waiter is often answered sooner than it could fall asleep. If the only
 * other user has just been signalled, the answer needs time for that one to wake.
 */
static bool signalled_while_spinning(const struct tutex_cond_visit *visit)
{
	struct tutex_backoff backoff = { .patient = tutex_peek(&visit->cond->users) == 2 };

	while (unsignalled_of(tutex_peek(&visit->cond->both)) <= 1 &&
	       tutex_peek(&visit->cond->users) <= 2 && tutex_backoff_spin(&backoff)) {
		if (sequence_of(tutex_peek(&visit->cond->both)) != visit->sequence)
			return true;
	}
	return false;
}

int tutex_cond_sleep(const struct tutex_cond_visit *visit, const struct timespec *deadline,
		     unsigned int flags)
{
	int err;

	if (signalled_while_spinning(visit))
		return 0;

	tutex_trace(TUTEX_ON_SLEEP, COND, visit->cond, visit->sequence);
	err = tutex_sleep_or_park(&visit->cond->half.sequence, visit->sequence, deadline,
				  flags | visit->sharing_flags);
	tutex_trace(TUTEX_ON_AWAKE, COND, visit->cond, err);
	return err;
}

int tutex_cond_leave(struct tutex_cond_visit *visit, int err)
{
	tutex_cond_t *cond = visit->cond;
	bool broadcast = tutex_peek(&cond->relay) != visit->relay;
	uint64_t seen = tutex_peek(&cond->both);

	/* If no signal came at all, then none has taken us off the count. */
	while (err && sequence_of(seen) == visit->sequence) {
		uint64_t next = pack(visit->sequence, unsignalled_of(seen) - 1);

		if (tutex_cas(&cond->both, &seen, next, __ATOMIC_RELAXED))
			break;
	}

	visit->holds_baton = drop_user(cond, visit->sharing_flags) && broadcast;
	visit->kernel_entries = tutex_kernel_entries();

	/* A deadline that passed while we stood in the relay came after the broadcast. */
	return broadcast ? 0 : err;
}

/*
 * One at a time, a broadcast takes a whole wakeup for each waiter. That is right
 * if we had to sleep for the mutex, since more would only queue for it. If we
 * did not, there is room for several.
 */
void tutex_cond_pass_on(const struct tutex_cond_visit *visit)
{
	if (visit->holds_baton) {
		bool slept = tutex_kernel_entries() != visit->kernel_entries;

		tutex_wake_as_owner(&visit->cond->relay, slept ? 1 : RELAY_FAN_OUT,
				    visit->sharing_flags);
	}
}

int tutex_cond_wait_slow(tutex_cond_t *cond, tutex_mutex_t *mutex, const struct timespec *deadline,
			 unsigned int flags)
{
	struct tutex_cond_visit visit;
	int err;

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;

	visit = tutex_cond_enter(cond);
	tutex_mutex_unlock(mutex);
	err = tutex_cond_leave(&visit, tutex_cond_sleep(&visit, deadline, flags));
	tutex_mutex_lock(mutex);
	tutex_cond_pass_on(&visit);
	return err;
}

/* Signalling */

/* Advance the sequence, and take up to @most waiters off the count. Returns how many. */
static uint32_t advance(tutex_cond_t *cond, uint32_t most)
{
	uint64_t seen = tutex_peek(&cond->both);

	while (unsignalled_of(seen)) {
		uint32_t taken = unsignalled_of(seen) < most ? unsignalled_of(seen) : most;
		uint64_t next = pack(sequence_of(seen) + 1, unsignalled_of(seen) - taken);

		if (tutex_cas(&cond->both, &seen, next, __ATOMIC_ACQ_REL))
			return taken;
	}
	return 0;
}

/* On the wrong backend, this lets every waiter go before it aborts. */
static unsigned int signalling_flags(tutex_cond_t *cond)
{
	unsigned int flags = tutex_release_flags(cond->sharing);

	if (flags & TUTEX_OTHER_BACKEND) {
		advance(cond, UINT32_MAX);
		tutex_wake_sleepers(&cond->half.sequence, TUTEX_WAKE_ALL, flags);
	}
	return flags;
}

void tutex_cond_signal_slow(tutex_cond_t *cond)
{
	unsigned int sharing_flags = signalling_flags(cond);

	if (advance(cond, 1))
		wake_one(&cond->half.sequence, sharing_flags);
}

void tutex_cond_broadcast_slow(tutex_cond_t *cond)
{
	unsigned int sharing_flags = signalling_flags(cond);
	uint32_t waiters;

	add_user(cond);
	waiters = advance(cond, UINT32_MAX);

	/* Fibers need no relay: waking one only puts it in a run queue. */
	tutex_unpark_fibers(&cond->half.sequence, TUTEX_WAKE_ALL, sharing_flags);
	if (!tutex_threads_may_sleep_on(&cond->half.sequence, sharing_flags))
		waiters = 0;

	if (waiters == 1) {
		/* All, since futex(2) would put a real-time newcomer ahead of that one. */
		tutex_wake_as_owner(&cond->half.sequence, TUTEX_WAKE_ALL, sharing_flags);
	} else if (waiters) {
		/*
		 * Count the broadcast after the move. Then all who were moved, even
		 * one who came a moment ago, find the count changed and pass the baton.
		 */
		tutex_requeue(&cond->half.sequence, &cond->relay, 0, TUTEX_WAKE_ALL, sharing_flags);
		__atomic_fetch_add(&cond->relay, 1, __ATOMIC_SEQ_CST);
		tutex_wake_as_owner(&cond->relay, 1, sharing_flags);
	}
	drop_user(cond, sharing_flags);
}
