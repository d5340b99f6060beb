// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Only the gate's owner waits on the state word, so an unlock has at most one
 * thread to wake. Preferred readers are the exception: they must never queue
 * behind a writer, so if the gate is taken they wait on the word without it.
 *
 * A lock that processes share does not use the gate, because a process that is
 * killed while it waits would keep the gate for ever.
 */
#include <errno.h>
#include <tutex/locks/rwlock.h>

#include "../backend/clock.h"
#include "../backend/process.h"
#include "../wait/wait.h"
#include "after_fork.h"
#include "backoff.h"

#define WRITER TUTEX_RWLOCK_WRITER
#define CLAIMED TUTEX_RWLOCK_CLAIMED
#define SLEEPERS TUTEX_RWLOCK_SLEEPERS
#define READERS TUTEX_RWLOCK_READERS

/* Reading or writing. */
struct side {
	bool (*trylock)(tutex_rwlock_t *lock);
	uint32_t excluded_by;
	uint32_t adds;
};

static const struct side reading = { tutex_rwlock_tryrdlock, WRITER, TUTEX_RWLOCK_ONE_READER };
static const struct side writing = { tutex_rwlock_trywrlock, WRITER | READERS, WRITER };

int tutex_rwlock_init(tutex_rwlock_t *lock, unsigned int flags)
{
	if (flags & ~(TUTEX_SHARED | TUTEX_RWLOCK_PREFER_READERS))
		return -EINVAL;

	*lock = (tutex_rwlock_t){ .prefer_readers = !!(flags & TUTEX_RWLOCK_PREFER_READERS) };
	if (flags & TUTEX_SHARED)
		lock->sharing = tutex_sharing();
	return 0;
}

static void wake_all(tutex_rwlock_t *lock, unsigned int sharing_flags)
{
	tutex_task_wake(&lock->state, TUTEX_WAKE_ALL, sharing_flags);
}

static void drop_waiters(void *argument)
{
	tutex_rwlock_t *lock = argument;

	__atomic_fetch_and(&lock->state, ~(CLAIMED | SLEEPERS), __ATOMIC_RELAXED);
	__atomic_store_n(&lock->gate.both, 0, __ATOMIC_RELAXED);
}

bool tutex_rwlock_drop_prefork_waiters(tutex_rwlock_t *lock)
{
	if (lock->sharing & ~TUTEX_SEEN)
		return false;

	/* Another thread may have dropped them since our caller looked. */
	return tutex_once_after_fork(&lock->generation, drop_waiters, lock) ||
	       (tutex_fork_generation() && !(tutex_peek(&lock->state) & CLAIMED));
}

/* Locking */

/*
 * Others may have set SLEEPERS too: wake them, and they will set it again. On a
 * shared lock it stays set, because we could be killed before that wake.
 */
static int give_up(tutex_rwlock_t *lock, uint32_t claim, unsigned int flags, int err)
{
	uint32_t clear = flags & TUTEX_SHARED ? claim : claim | SLEEPERS;

	if (__atomic_fetch_and(&lock->state, ~clear, __ATOMIC_RELAXED) & SLEEPERS)
		wake_all(lock, flags & TUTEX_SHARED);
	return err;
}

/* Wait on the state word. @claim is CLAIMED for the gate's owner, and 0 for anyone else. */
static int enter(tutex_rwlock_t *lock, const struct side *side, uint32_t claim,
		 const struct timespec *deadline, unsigned int flags)
{
	struct tutex_backoff backoff = { .patient = claim };
	uint32_t own_bits = claim ? CLAIMED | SLEEPERS : 0;
	int err = 0;

	__atomic_fetch_or(&lock->state, claim, __ATOMIC_RELAXED);
	while (!err) {
		uint32_t seen = tutex_peek(&lock->state);

		if (seen & side->excluded_by) {
			uint32_t sleeping = seen | SLEEPERS | claim;

			if (!tutex_backoff_spin(&backoff) &&
			    tutex_cas(&lock->state, &seen, sleeping, __ATOMIC_RELAXED))
				err = tutex_task_wait(&lock->state, sleeping, deadline, flags);
		} else if (seen & TUTEX_RWLOCK_FULL) {
			err = -EAGAIN;
		} else if (tutex_cas(&lock->state, &seen, (seen & ~own_bits) + side->adds,
				     __ATOMIC_ACQUIRE)) {
			if ((flags & TUTEX_SHARED) && (seen & own_bits & SLEEPERS))
				wake_all(lock, TUTEX_SHARED);
			return 0;
		}
	}
	return give_up(lock, claim, flags, err);
}

/* In place of the gate: wait until CLAIMED is ours, or until its owner seems to be dead. */
static int claim_shared(tutex_rwlock_t *lock, const struct timespec *deadline, unsigned int flags)
{
	uint32_t seen;

	while ((seen = __atomic_fetch_or(&lock->state, CLAIMED, __ATOMIC_RELAXED)) & CLAIMED) {
		if (!tutex_cas(&lock->state, &seen, seen | SLEEPERS, __ATOMIC_RELAXED) ||
		    !tutex_wait_for_process(&lock->state, seen | SLEEPERS, deadline, flags))
			continue;
		if ((seen & (WRITER | READERS)) && tutex_deadline_passed(deadline, flags))
			return -ETIMEDOUT;
		break;
	}
	return 0;
}

static int lock_slow(tutex_rwlock_t *lock, const struct side *side, const struct timespec *deadline,
		     unsigned int flags)
{
	struct tutex_backoff backoff = { 0 };
	unsigned int sleep_flags;
	int err;

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;
	sleep_flags = flags | tutex_wait_flags(lock->sharing);
	tutex_rwlock_drop_prefork_waiters(lock);

	while (tutex_backoff_spin(&backoff)) {
		if (side->trylock(lock))
			return 0;
	}

	if (side == &reading && tutex_peek(&lock->prefer_readers)) {
		if ((sleep_flags & TUTEX_SHARED) || !tutex_mutex_trylock(&lock->gate))
			return enter(lock, side, 0, deadline, sleep_flags);
	} else if (sleep_flags & TUTEX_SHARED) {
		return claim_shared(lock, deadline, sleep_flags) ?:
			       enter(lock, side, CLAIMED, deadline, sleep_flags);
	} else if (tutex_mutex_timedlock(&lock->gate, deadline, flags)) {
		return -ETIMEDOUT;
	}

	err = enter(lock, side, CLAIMED, deadline, sleep_flags);
	tutex_mutex_unlock(&lock->gate);
	return err;
}

int tutex_rwlock_rdlock_slow(tutex_rwlock_t *lock, const struct timespec *deadline,
			     unsigned int flags)
{
	return lock_slow(lock, &reading, deadline, flags);
}

int tutex_rwlock_wrlock_slow(tutex_rwlock_t *lock, const struct timespec *deadline,
			     unsigned int flags)
{
	return lock_slow(lock, &writing, deadline, flags);
}

/* Unlocking. Once the state has changed, @lock may be freed: a wake uses only its address. */

void tutex_rwlock_rdunlock_slow(tutex_rwlock_t *lock, uint32_t was, uint32_t sharing)
{
	if (!(was & READERS))
		tutex_die("read-unlock of a reader-writer lock that no reader holds");
	if ((was & READERS) == TUTEX_RWLOCK_ONE_READER)
		wake_all(lock, tutex_wake_flags(sharing));
}

void tutex_rwlock_wrunlock_slow(tutex_rwlock_t *lock)
{
	unsigned int sharing_flags = tutex_wake_flags(lock->sharing);
	uint32_t was = __atomic_fetch_and(&lock->state, ~(WRITER | SLEEPERS), __ATOMIC_RELEASE);

	if (!(was & WRITER))
		tutex_die("write-unlock of a reader-writer lock that no writer holds");
	if (was & SLEEPERS)
		wake_all(lock, sharing_flags);
}
