// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The slow paths of a mutex that processes share.
 *
 * A process can be killed at any step of a wait, so no waiter may depend on
 * another. They all sleep on the state word, and an unlock wakes them all.
 * WAITERS is only 0 or 1, and WOKEN is not used. Any starving waiter may accept
 * a handoff. If nobody does, the one that asked is dead, and another takes it.
 */
#include <errno.h>

#include "../backend/clock.h"
#include "../wait/wait.h"
#include "backoff.h"
#include "mutex_state.h"

void tutex_mutex_init_shared(tutex_mutex_t *mutex)
{
	mutex->both = tutex_sharing() * ONE(SHARING);
}

int tutex_shared_mutex_lock(tutex_mutex_t *mutex, const struct timespec *deadline,
			    unsigned int flags)
{
	struct tutex_backoff backoff = { 0 };
	uint64_t first_woken_ns = 0, starving = 0;
	int err = 0;

	flags |= tutex_wait_flags(FIELD(tutex_peek(&mutex->both), SHARING));
	for (;;) {
		uint64_t seen = tutex_peek(&mutex->both);
		uint64_t waiting = seen | ONE(WAITERS) | starving;

		if (!(seen & LOCKED) || ((seen & HANDED) && starving)) {
			if (tutex_cas(&mutex->both, &seen, (seen | LOCKED) & ~HANDED,
				      __ATOMIC_ACQUIRE))
				return 0;
		} else if (err) {
			/* A handoff to nobody would leave the mutex locked, so cancel our request. */
			if (tutex_cas(&mutex->both, &seen, seen & ~starving, __ATOMIC_RELAXED))
				return err;
		} else if (seen & HANDED) {
			if (tutex_cas(&mutex->both, &seen, waiting, __ATOMIC_RELAXED) &&
			    tutex_wait_for_process(&mutex->half.state, waiting, deadline, flags))
				starving = STARVING;
		} else if (((seen & STARVING) || !tutex_backoff_spin(&backoff)) &&
			   tutex_cas(&mutex->both, &seen, waiting, __ATOMIC_RELAXED)) {
			err = tutex_task_wait(&mutex->half.state, waiting, deadline, flags);
			if (!first_woken_ns)
				first_woken_ns = tutex_now_ns();
			else if (tutex_now_ns() - first_woken_ns >= STARVATION_NS)
				starving = STARVING;
		}
	}
}

void tutex_shared_mutex_unlock(tutex_mutex_t *mutex)
{
	uint64_t seen = tutex_peek(&mutex->both), next;

	do {
		if ((seen & (LOCKED | HANDED)) != LOCKED)
			tutex_die("unlock of a mutex that is not locked");
		next = (seen & STARVING ? seen | HANDED : seen - LOCKED) & ~(WAITERS | STARVING);
	} while (!tutex_cas(&mutex->both, &seen, next, __ATOMIC_RELEASE));

	if (seen & WAITERS)
		tutex_task_wake(&mutex->half.state, TUTEX_WAKE_ALL,
				tutex_wake_flags(FIELD(seen, SHARING)));
}
