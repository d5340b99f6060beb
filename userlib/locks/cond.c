// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A waiter reads the sequence while it holds the mutex, and sleeps only if that
 * is unchanged. A signal advances the sequence and wakes one sleeper, so a
 * waiter that is not yet asleep cannot miss it.
 *
 * A broadcast requeues the sleeping threads to the word "broadcasts" and wakes
 * one. Each of them wakes the next when it has the mutex.
 *
 * The counters are only compared for equality, so they may wrap.
 */
#include <errno.h>
#include <tutex/calls.h>

#include "../wait/wait.h"
#include "after_fork.h"
#include "backoff.h"
#include "cond_wait.h"

#define DESTROYING 0x80000000U /* in users */

/* How many requeued threads a waiter wakes when the mutex is not contended. */
#define FAN_OUT 8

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

static void clear_users(void *cond)
{
	__atomic_store_n(&((tutex_cond_t *)cond)->users, 0, __ATOMIC_RELAXED);
}

static void drop_prefork_users(tutex_cond_t *cond)
{
	if (!cond->sharing)
		tutex_once_after_fork(&cond->generation, clear_users, cond);
}

static uint32_t add_user(tutex_cond_t *cond)
{
	drop_prefork_users(cond);
	return __atomic_add_fetch(&cond->users, 1, __ATOMIC_RELAXED);
}

/* After this, @cond may be freed. Returns how many users remain. */
static uint32_t drop_user(tutex_cond_t *cond, unsigned int sharing_flags)
{
	uint32_t users = __atomic_sub_fetch(&cond->users, 1, __ATOMIC_RELEASE);

	if (users == DESTROYING)
		tutex_task_wake(&cond->users, 1, sharing_flags);
	return users & ~DESTROYING;
}

/* Only threads of this process are ever requeued, so this is a raw wake. */
static void wake_requeued(tutex_cond_t *cond, int count)
{
	tutex_wake_as_owner(tutex_wake, &cond->broadcasts, count, 0);
}

void tutex_cond_destroy(tutex_cond_t *cond)
{
	unsigned int sharing_flags = tutex_wait_flags(cond->sharing);
	uint32_t users;

	drop_prefork_users(cond);
	users = __atomic_or_fetch(&cond->users, DESTROYING, __ATOMIC_SEQ_CST);

	/* Our caller may hold the mutex, and then requeued threads cannot wake each other. */
	if (users != DESTROYING)
		wake_requeued(cond, TUTEX_WAKE_ALL);

	while (users != DESTROYING) {
		tutex_task_wait(&cond->users, users, NULL, sharing_flags);
		users = __atomic_load_n(&cond->users, __ATOMIC_ACQUIRE);
	}
	__atomic_store_n(&cond->users, 0, __ATOMIC_RELAXED);
}

/* Waiting */

struct tutex_cond_waiter tutex_cond_begin_wait(tutex_cond_t *cond)
{
	struct tutex_cond_waiter waiter = {
		.cond = cond,
		.sharing_flags = tutex_wait_flags(cond->sharing),
		.broadcasts = __atomic_load_n(&cond->broadcasts, __ATOMIC_ACQUIRE),
	};
	uint32_t users = add_user(cond);
	uint64_t seen = tutex_peek(&cond->both);
	uint32_t unsignalled;

	/* One signal can end several waits, so the count can be too high. Limit it to the users. */
	do {
		waiter.sequence = sequence_of(seen);
		unsignalled = unsignalled_of(seen) < users ? unsignalled_of(seen) + 1 : users;
	} while (!tutex_cas(&cond->both, &seen, pack(waiter.sequence, unsignalled),
			    __ATOMIC_ACQ_REL));
	return waiter;
}

/*
 * A single waiter is often signalled sooner than it could fall asleep. If the
 * only other user has just been signalled, spin longer: that one must wake first.
 */
bool tutex_cond_spin(const struct tutex_cond_waiter *waiter)
{
	tutex_cond_t *cond = waiter->cond;
	struct tutex_backoff backoff = { .patient = tutex_peek(&cond->users) == 2 };

	while (unsignalled_of(tutex_peek(&cond->both)) <= 1 && tutex_peek(&cond->users) <= 2 &&
	       tutex_backoff_spin(&backoff)) {
		if (sequence_of(tutex_peek(&cond->both)) != waiter->sequence)
			return true;
	}
	return false;
}

int tutex_cond_sleep(const struct tutex_cond_waiter *waiter, const struct timespec *deadline,
		     unsigned int flags)
{
	return tutex_task_wait(&waiter->cond->half.sequence, waiter->sequence, deadline,
			       flags | waiter->sharing_flags);
}

int tutex_cond_end_wait(struct tutex_cond_waiter *waiter, int err)
{
	tutex_cond_t *cond = waiter->cond;
	bool broadcast = tutex_peek(&cond->broadcasts) != waiter->broadcasts;
	uint64_t seen = tutex_peek(&cond->both);

	/* If no signal came at all, then none has taken us off the count. */
	while (err && sequence_of(seen) == waiter->sequence) {
		uint64_t next = pack(waiter->sequence, unsignalled_of(seen) - 1);

		if (tutex_cas(&cond->both, &seen, next, __ATOMIC_RELAXED))
			break;
	}

	waiter->must_wake_next = drop_user(cond, waiter->sharing_flags) && broadcast;
	waiter->kernel_entries = tutex_kernel_entries();

	/* If the deadline passed after we were requeued, the broadcast came first. */
	return broadcast ? 0 : err;
}

/* If we had to sleep for the mutex, wake one: more would only queue for it. */
void tutex_cond_wake_next(const struct tutex_cond_waiter *waiter)
{
	if (waiter->must_wake_next)
		wake_requeued(waiter->cond,
			      tutex_kernel_entries() != waiter->kernel_entries ? 1 : FAN_OUT);
}

int tutex_cond_timedwait(tutex_cond_t *cond, tutex_mutex_t *mutex, const struct timespec *deadline,
			 unsigned int flags)
{
	struct tutex_cond_waiter waiter;
	int err;

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;

	waiter = tutex_cond_begin_wait(cond);
	tutex_mutex_unlock(mutex);
	err = tutex_cond_spin(&waiter) ? 0 : tutex_cond_sleep(&waiter, deadline, flags);
	err = tutex_cond_end_wait(&waiter, err);
	tutex_mutex_lock(mutex);
	tutex_cond_wake_next(&waiter);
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

void tutex_cond_signal_slow(tutex_cond_t *cond)
{
	unsigned int sharing_flags = tutex_wake_flags(cond->sharing);

	if (advance(cond, 1))
		tutex_wake_as_owner(tutex_task_wake, &cond->half.sequence, 1, sharing_flags);
}

/* Count after the requeue, so that every requeued thread sees the count change. */
static void start_wake_chain(tutex_cond_t *cond)
{
	bool destroying;

	__atomic_fetch_add(&cond->broadcasts, 1, __ATOMIC_SEQ_CST);
	destroying = __atomic_load_n(&cond->users, __ATOMIC_SEQ_CST) & DESTROYING;
	wake_requeued(cond, destroying ? TUTEX_WAKE_ALL : 1);
}

void tutex_cond_broadcast_slow(tutex_cond_t *cond)
{
	unsigned int sharing_flags = tutex_wake_flags(cond->sharing);
	uint32_t waiters;

	/* No chain of wakes here, because a process that is killed would break it. */
	if (sharing_flags) {
		advance(cond, UINT32_MAX);
		tutex_wake_as_owner(tutex_task_wake, &cond->half.sequence, TUTEX_WAKE_ALL,
				    sharing_flags);
		return;
	}

	add_user(cond);
	waiters = advance(cond, UINT32_MAX);

	/* For one waiter, wake all: futex(2) would put a new real-time waiter ahead of that one. */
	if (waiters == 1)
		tutex_wake_as_owner(tutex_task_wake, &cond->half.sequence, TUTEX_WAKE_ALL, 0);
	else if (waiters && tutex_task_requeue(&cond->half.sequence, &cond->broadcasts))
		start_wake_chain(cond);
	drop_user(cond, 0);
}
