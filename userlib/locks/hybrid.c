// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tutex/locks/hybrid.h>

#include "backoff.h"

int tutex_hybrid_lock_slow(tutex_hybrid_t *lock, const struct timespec *deadline,
			   unsigned int flags)
{
	struct tutex_backoff backoff = { 0 };

	/*
	 * A spinner takes the lock as HELD even if others sleep. That is safe: the
	 * unlock that freed it woke one of them, which will set CONTENDED again.
	 */
	while (tutex_backoff_spin(&backoff)) {
		if (tutex_peek(&lock->futex.state) == TUTEX_FUTEX_FREE &&
		    tutex_hybrid_trylock(lock))
			return 0;
	}
	return tutex_futex_lock_slow(&lock->futex, deadline, flags);
}
