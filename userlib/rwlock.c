// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Readers and writers sleep on the same word, told apart by a bitset. Writers
 * compete for the lock. Readers are given it: a writer's unlock turns all
 * WAITING_READERS into READERS and flips PHASE to tell them so. The phase
 * cannot flip back unseen, because no writer gets in until they have all left.
 */
#include <errno.h>
#include <tutex/rwlock.h>

#include "backend.h"
#include "backoff.h"
#include "deadline.h"
#include "field.h"
#include "sleep.h"

#define WRITER TUTEX_RWLOCK_WRITER
#define WRITER_WAITS TUTEX_RWLOCK_WRITER_WAITS
#define PHASE TUTEX_RWLOCK_PHASE
#define READERS TUTEX_RWLOCK_READERS
#define WAITING_READERS TUTEX_RWLOCK_WAITING_READERS
#define WAITING_WRITERS TUTEX_RWLOCK_WAITING_WRITERS

enum {
	READER_BITSET = 1,
	WRITER_BITSET = 2
};

int tutex_rwlock_init(tutex_rwlock_t *lock, unsigned int flags)
{
	if (flags & ~(TUTEX_SHARED | TUTEX_RWLOCK_PREFER_READERS))
		return -EINVAL;

	*lock = (tutex_rwlock_t){
		.sharing = flags & TUTEX_SHARED ? tutex_sharing() : 0,
		.prefer_readers = !!(flags & TUTEX_RWLOCK_PREFER_READERS),
	};
	return 0;
}

static void wake_readers(tutex_rwlock_t *lock, unsigned int sharing_flags)
{
	tutex_wake_sleepers(&lock->futex, TUTEX_WAKE_ALL, READER_BITSET, sharing_flags);
}

static void wake_writer(tutex_rwlock_t *lock, unsigned int sharing_flags)
{
	tutex_wake_sleepers(&lock->futex, 1, WRITER_BITSET, sharing_flags);
}

/* Readers */

/* We are counted in WAITING_READERS, since a time when the phase was @phase. */
static int wait_as_reader(tutex_rwlock_t *lock, uint64_t phase, const struct timespec *deadline,
			  unsigned int flags)
{
	int err = 0;

	for (;;) {
		uint64_t seen = __atomic_load_n(&lock->state, __ATOMIC_ACQUIRE);
		uint64_t left = seen - ONE(WAITING_READERS);

		if ((seen & PHASE) != phase)
			return 0;

		if (tutex_rwlock_admits_reader(lock, seen)) {
			/* The writer that held us back has given up. */
			if (tutex_cas(&lock->state, &seen, left + ONE(READERS), __ATOMIC_ACQUIRE))
				return 0;
		} else if (err) {
			if (tutex_cas(&lock->state, &seen, left, __ATOMIC_RELAXED))
				return err;
		} else if (seen & TUTEX_RWLOCK_FULL) {
			err = -EAGAIN;
		} else {
			err = tutex_sleep_on_bitset(&lock->futex, (uint32_t)seen, READER_BITSET,
						    deadline, flags);
		}
	}
}

int tutex_rwlock_rdlock_slow(tutex_rwlock_t *lock, const struct timespec *deadline,
			     unsigned int flags)
{
	struct tutex_backoff backoff = { 0 };
	uint64_t was;

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;
	flags |= tutex_sharing_flags(lock->sharing);

	while (tutex_backoff_spin(&backoff)) {
		if (tutex_rwlock_tryrdlock(lock))
			return 0;
	}

	was = __atomic_fetch_add(&lock->state, ONE(WAITING_READERS), __ATOMIC_RELAXED);
	return wait_as_reader(lock, was & PHASE, deadline, flags);
}

/* @lock may have been freed by now. A wake uses its address and nothing more. */
void tutex_rwlock_rdunlock_slow(tutex_rwlock_t *lock, uint64_t was, uint32_t sharing)
{
	if (!(was & READERS))
		tutex_die("read-unlock of a reader-writer lock that no reader holds");
	if ((was & READERS) == ONE(READERS))
		wake_writer(lock, tutex_release_flags(sharing));
}

/* Writers */

static uint64_t one_writer_fewer(uint64_t state)
{
	state -= ONE(WAITING_WRITERS);
	return state & WAITING_WRITERS ? state : state & ~WRITER_WAITS;
}

/* We are counted in WAITING_WRITERS. */
static int wait_as_writer(tutex_rwlock_t *lock, const struct timespec *deadline, unsigned int flags)
{
	int err = 0;

	for (;;) {
		uint64_t seen = tutex_peek(&lock->state);
		uint64_t left = one_writer_fewer(seen);

		if (tutex_rwlock_admits_writer(seen)) {
			if (tutex_cas(&lock->state, &seen, left | WRITER, __ATOMIC_ACQUIRE))
				return 0;
		} else if (!err) {
			err = tutex_sleep_on_bitset(&lock->futex, (uint32_t)seen, WRITER_BITSET,
						    deadline, flags);
		} else if (tutex_cas(&lock->state, &seen, left, __ATOMIC_RELAXED)) {
			/* Readers may be waiting only because we were. */
			if ((left & WAITING_READERS) && !(left & (WRITER | WRITER_WAITS)))
				wake_readers(lock, flags & TUTEX_SHARED);
			return err;
		}
	}
}

int tutex_rwlock_wrlock_slow(tutex_rwlock_t *lock, const struct timespec *deadline,
			     unsigned int flags)
{
	struct tutex_backoff backoff = { 0 };
	uint64_t seen, next;

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;
	flags |= tutex_sharing_flags(lock->sharing);

	while (tutex_backoff_spin(&backoff)) {
		if (tutex_rwlock_trywrlock(lock))
			return 0;
	}

	seen = tutex_peek(&lock->state);
	do {
		next = (seen + ONE(WAITING_WRITERS)) | WRITER_WAITS;
	} while (!tutex_cas(&lock->state, &seen, next, __ATOMIC_RELAXED));
	return wait_as_writer(lock, deadline, flags);
}

void tutex_rwlock_wrunlock_slow(tutex_rwlock_t *lock)
{
	unsigned int sharing_flags = tutex_release_flags(lock->sharing);
	uint64_t seen = tutex_peek(&lock->state);
	uint64_t readers, next;

	do {
		if (!(seen & WRITER))
			tutex_die("write-unlock of a reader-writer lock that no writer holds");

		readers = FIELD(seen, WAITING_READERS);
		next = seen & ~(WRITER | WAITING_READERS);
		if (readers)
			next = (next + readers * ONE(READERS)) ^ PHASE;
	} while (!tutex_cas(&lock->state, &seen, next, __ATOMIC_RELEASE));

	if (readers)
		wake_readers(lock, sharing_flags);
	else if (seen & WRITER_WAITS)
		wake_writer(lock, sharing_flags);
}
