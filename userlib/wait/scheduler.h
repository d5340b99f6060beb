/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The hook for a user-level scheduler, whose tasks must not put their thread to
 * sleep. Once it is set, it receives every call that would go to the backend.
 *
 * It can be set while threads are inside those calls. So sleepers count
 * themselves, and the scheduler wakes them in the backend. And a waker asks for
 * the scheduler again after its call to the backend.
 */
#ifndef TUTEX_SCHEDULER_H
#define TUTEX_SCHEDULER_H

#include "../backend/globals.h"

struct tutex_backoff;

struct tutex_scheduler {
	int (*call)(unsigned int command, void *args); /* in place of tutex_call() */
	bool (*runs_caller)(void); /* is the caller one of its tasks? */
	bool (*spin)(struct tutex_backoff *backoff); /* tutex_backoff_spin(), for such a task */
	void (*yield)(void); /* let the thread's other tasks run, if it has any */
};

/* Once set, it is never cleared. */
#define tutex_scheduler() __atomic_load_n(&tutex_globals()->scheduler, __ATOMIC_SEQ_CST)

/* How many threads are in tutex_sleep_in_backend() on @word, or on others with its hash. */
uint32_t *tutex_backend_sleepers(const void *word);
int tutex_sleep_in_backend(const void *word, unsigned int command, void *args);

#endif /* TUTEX_SCHEDULER_H */
