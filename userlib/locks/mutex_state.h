/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Short names for the mutex's state, and the calls that mutex.c makes in rare cases. */
#ifndef TUTEX_MUTEX_STATE_H
#define TUTEX_MUTEX_STATE_H

#include <tutex/locks/mutex.h>

#define LOCKED TUTEX_MUTEX_LOCKED
#define WOKEN TUTEX_MUTEX_WOKEN
#define STARVING TUTEX_MUTEX_STARVING
#define HANDED TUTEX_MUTEX_HANDED
#define SHARING TUTEX_MUTEX_SHARING
#define GENERATION TUTEX_MUTEX_GENERATION
#define WAITERS TUTEX_MUTEX_WAITERS

/* A 1 in the field that @mask names, and that field's value. */
#define ONE(mask) ((mask) & -(mask))
#define FIELD(state, mask) (((state) & (mask)) / ONE(mask))

#define ONE_UNIT (1ULL << 32)

/* How long a woken waiter may keep losing before it asks for a handoff. */
#define STARVATION_NS 200000

/* How long to sleep while another waiter completes a wakeup or a handoff. */
#define RETRY_NS 100000

/* The bits SHARING and GENERATION of a mutex that only this process has waited for. */
#define LOCAL_BITS() (tutex_fork_generation() * ONE(GENERATION) & GENERATION)

/* mutex_fork.c: make an inherited mutex this process's own. False if it is shared instead. */
bool tutex_mutex_make_local(tutex_mutex_t *mutex);

/* mutex_shared.c */
int tutex_shared_mutex_lock(tutex_mutex_t *mutex, const struct timespec *deadline,
			    unsigned int flags);
void tutex_shared_mutex_unlock(tutex_mutex_t *mutex);

#endif /* TUTEX_MUTEX_STATE_H */
