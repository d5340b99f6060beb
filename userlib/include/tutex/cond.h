/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A condition variable, for use with tutex_mutex_t.
 *
 * A wait can return without a signal, so test the condition in a loop. A
 * broadcast causes no stampede: it wakes one waiter, and each wakes the next
 * once it has the mutex: one if it had to sleep for that, a few if not.
 */
#ifndef TUTEX_COND_H
#define TUTEX_COND_H

#include "mutex.h"

typedef struct {
	union {
		uint64_t both __attribute__((aligned(8)));
		struct {
			uint32_t sequence; /* counts signals; waiters sleep on it */
			uint32_t unsignalled; /* never fewer than the waiters that need a signal */
		} half;
	};
	uint32_t relay; /* counts broadcasts; their waiters are moved to it */
	uint32_t users; /* threads that will still touch this structure */
	uint32_t sharing; /* 0, or the backend of the processes that share it */
} tutex_cond_t;

TUTEX_API void tutex_cond_init_shared(tutex_cond_t *cond);

/* Call before freeing @cond, if waiters that were signalled may not have returned yet. */
TUTEX_API void tutex_cond_destroy(tutex_cond_t *cond);

TUTEX_API int tutex_cond_wait_slow(tutex_cond_t *cond, tutex_mutex_t *mutex,
				   const struct timespec *deadline, unsigned int flags);
TUTEX_API void tutex_cond_signal_slow(tutex_cond_t *cond);
TUTEX_API void tutex_cond_broadcast_slow(tutex_cond_t *cond);

/* Unlock @mutex, wait, and lock it again. 0, -ETIMEDOUT or -EINVAL; always with @mutex held. */
static inline int tutex_cond_timedwait(tutex_cond_t *cond, tutex_mutex_t *mutex,
				       const struct timespec *deadline, unsigned int flags)
{
	int err;

	tutex_note_release(mutex);
	err = tutex_cond_wait_slow(cond, mutex, deadline, flags);
	tutex_note_acquire(mutex);
	return err;
}

static inline void tutex_cond_wait(tutex_cond_t *cond, tutex_mutex_t *mutex)
{
	tutex_cond_timedwait(cond, mutex, NULL, 0);
}

/* Wake at least one waiter, if there is any. The mutex need not be held. */
static inline void tutex_cond_signal(tutex_cond_t *cond)
{
	if (tutex_peek(&cond->both) >> 32)
		tutex_cond_signal_slow(cond);
}

/* Wake every waiter. The mutex need not be held. */
static inline void tutex_cond_broadcast(tutex_cond_t *cond)
{
	if (tutex_peek(&cond->both) >> 32)
		tutex_cond_broadcast_slow(cond);
}

#endif /* TUTEX_COND_H */
