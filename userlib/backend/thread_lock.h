/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The library's one intended loop. The semaphore table in user space is below
 * the locks, but it needs a lock itself, as Go's does:
 *
 *     a mutex or a semaphore
 *       queues its waiter in the user-space table      sema_table.c
 *         whose roots are guarded by hybrid locks      locks/hybrid.c
 *           which put a thread to sleep on a futex     module/wait.c
 *             in a bucket that has a spinlock          module/table.c
 *
 * The loop ends because these calls always block the thread and wake it in the
 * kernel. They never come back to the table.
 */
#ifndef TUTEX_THREAD_LOCK_H
#define TUTEX_THREAD_LOCK_H

#include <tutex/locks/hybrid.h>

#include "globals.h"

typedef tutex_hybrid_t tutex_thread_lock_t;

/* While this is set, a user-level scheduler must treat the caller as a plain thread. */
#define tutex_must_block_thread (tutex_thread_state()->must_block)

void tutex_thread_lock_slow(tutex_thread_lock_t *lock);

/* One wait or one wake in the backend. The wait takes the deadline of @args. */
int tutex_thread_wait(const uint32_t *word, uint32_t expected,
		      const struct tutex_acquire_args *args);
void tutex_thread_wake(const uint32_t *word);

/* For a lock that no release of a semaphore needs. */
static inline void tutex_thread_lock_plain(tutex_thread_lock_t *lock)
{
	if (!tutex_hybrid_trylock(lock))
		tutex_thread_lock_slow(lock);
}

static inline void tutex_thread_unlock_plain(tutex_thread_lock_t *lock)
{
	if (__atomic_exchange_n(&lock->futex.state, TUTEX_FUTEX_FREE, __ATOMIC_RELEASE) ==
	    TUTEX_FUTEX_CONTENDED)
		tutex_thread_wake(&lock->futex.state);
}

/* signal_release.c: between these two, a signal handler's release takes no lock. */
#ifdef TUTEX_INSTRUMENTED
#define tutex_defer_releases() ((void)0)
#define tutex_resume_releases() ((void)0)
#else
void tutex_defer_releases(void);
void tutex_resume_releases(void);
#endif

static inline void tutex_thread_lock(tutex_thread_lock_t *lock)
{
	tutex_defer_releases();
	tutex_thread_lock_plain(lock);
}

static inline void tutex_thread_unlock(tutex_thread_lock_t *lock)
{
	tutex_thread_unlock_plain(lock);
	tutex_resume_releases();
}

#endif /* TUTEX_THREAD_LOCK_H */
