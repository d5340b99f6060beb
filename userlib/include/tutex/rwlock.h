/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A reader-writer lock: a state word, and a mutex at which its waiters queue.
 *
 * Running threads take the word directly. One that cannot queues at the gate,
 * and from the head of that queue it claims the next turn, holding back all
 * newcomers. So neither side starves, yet nobody waits for a crowd of sleepers
 * to wake. Linux's qrwlock has the same shape.
 *
 * A thread must not take a read lock that it already holds: a writer may be
 * waiting in between. TUTEX_RWLOCK_PREFER_READERS allows that, at the price
 * that readers can starve writers.
 */
#ifndef TUTEX_RWLOCK_H
#define TUTEX_RWLOCK_H

#include "mutex.h"

typedef struct {
	uint32_t state;
	uint32_t prefer_readers;
	tutex_mutex_t gate;
	uint32_t sharing; /* 0, or the backend of the processes that share it */
} tutex_rwlock_t;

#define TUTEX_RWLOCK_WRITER 0x00000001U
#define TUTEX_RWLOCK_CLAIMED 0x00000002U /* the gate's owner goes next */
#define TUTEX_RWLOCK_SLEEPERS 0x00000004U /* somebody may be asleep on this word */
#define TUTEX_RWLOCK_READERS 0x00fffff8U

#define TUTEX_RWLOCK_ONE_READER 0x00000008U
#define TUTEX_RWLOCK_FULL 0x00800000U /* the top bit of READERS: 2^20 of them */

#define TUTEX_RWLOCK_PREFER_READERS 0x10000U

/* @flags: TUTEX_SHARED, TUTEX_RWLOCK_PREFER_READERS. With neither, zeroing does the same. */
TUTEX_API int tutex_rwlock_init(tutex_rwlock_t *lock, unsigned int flags);

TUTEX_API int tutex_rwlock_rdlock_slow(tutex_rwlock_t *lock, const struct timespec *deadline,
				       unsigned int flags);
TUTEX_API int tutex_rwlock_wrlock_slow(tutex_rwlock_t *lock, const struct timespec *deadline,
				       unsigned int flags);
TUTEX_API void tutex_rwlock_rdunlock_slow(tutex_rwlock_t *lock, uint32_t was, uint32_t sharing);
TUTEX_API void tutex_rwlock_wrunlock_slow(tutex_rwlock_t *lock);

static inline bool tutex_rwlock_admits_reader(const tutex_rwlock_t *lock, uint32_t state)
{
	if (state & (TUTEX_RWLOCK_WRITER | TUTEX_RWLOCK_FULL))
		return false;
	return !(state & TUTEX_RWLOCK_CLAIMED) || tutex_peek(&lock->prefer_readers);
}

static inline bool tutex_rwlock_admits_writer(uint32_t state)
{
	return !(state & (TUTEX_RWLOCK_WRITER | TUTEX_RWLOCK_READERS | TUTEX_RWLOCK_CLAIMED));
}

static inline bool tutex_rwlock_tryrdlock(tutex_rwlock_t *lock)
{
	uint32_t seen = tutex_peek(&lock->state);

	if (tutex_observed())
		return tutex_observed_try(lock, TUTEX_KIND_RDLOCK);
	while (tutex_rwlock_admits_reader(lock, seen)) {
		if (tutex_cas(&lock->state, &seen, seen + TUTEX_RWLOCK_ONE_READER,
			      __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

static inline bool tutex_rwlock_trywrlock(tutex_rwlock_t *lock)
{
	uint32_t seen = tutex_peek(&lock->state);

	if (tutex_observed())
		return tutex_observed_try(lock, TUTEX_KIND_WRLOCK);
	while (tutex_rwlock_admits_writer(seen)) {
		if (tutex_cas(&lock->state, &seen, seen | TUTEX_RWLOCK_WRITER, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

/* 0, -ETIMEDOUT, -EINVAL for a malformed deadline, or -EAGAIN if 2^20 readers hold it. */
static inline int tutex_rwlock_timedrdlock(tutex_rwlock_t *lock, const struct timespec *deadline,
					   unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(lock, TUTEX_KIND_RDLOCK, deadline, flags);
	if (tutex_likely(tutex_rwlock_tryrdlock(lock)))
		return 0;
	return tutex_acquired(lock, tutex_rwlock_rdlock_slow(lock, deadline, flags));
}

/* 0, -ETIMEDOUT, or -EINVAL for a malformed deadline. */
static inline int tutex_rwlock_timedwrlock(tutex_rwlock_t *lock, const struct timespec *deadline,
					   unsigned int flags)
{
	if (tutex_observed())
		return tutex_observed_lock(lock, TUTEX_KIND_WRLOCK, deadline, flags);
	if (tutex_likely(tutex_rwlock_trywrlock(lock)))
		return 0;
	return tutex_acquired(lock, tutex_rwlock_wrlock_slow(lock, deadline, flags));
}

/* Aborts if 2^20 readers hold it, which can only be a leak. */
static inline void tutex_rwlock_rdlock(tutex_rwlock_t *lock)
{
	if (tutex_unlikely(tutex_rwlock_timedrdlock(lock, NULL, 0)))
		tutex_die("a reader-writer lock has too many readers: is an unlock missing?");
}

static inline void tutex_rwlock_wrlock(tutex_rwlock_t *lock)
{
	tutex_rwlock_timedwrlock(lock, NULL, 0);
}

static inline void tutex_rwlock_rdunlock(tutex_rwlock_t *lock)
{
	uint32_t sharing = lock->sharing; /* read while the lock is still ours */
	uint32_t was;

	tutex_hook_release(lock, TUTEX_KIND_RDLOCK);
	was = __atomic_fetch_sub(&lock->state, TUTEX_RWLOCK_ONE_READER, __ATOMIC_RELEASE);
	if (tutex_unlikely((was & TUTEX_RWLOCK_SLEEPERS) || !(was & TUTEX_RWLOCK_READERS)))
		tutex_rwlock_rdunlock_slow(lock, was, sharing);
}

static inline void tutex_rwlock_wrunlock(tutex_rwlock_t *lock)
{
	uint32_t alone = TUTEX_RWLOCK_WRITER;

	tutex_hook_release(lock, TUTEX_KIND_WRLOCK);
	if (tutex_likely(tutex_cas(&lock->state, &alone, 0, __ATOMIC_RELEASE)))
		return;
	tutex_note_release(lock);
	tutex_rwlock_wrunlock_slow(lock);
}

#endif /* TUTEX_RWLOCK_H */
