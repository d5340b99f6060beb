// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <tutex/locks/spin.h>

#include "../backend/clock.h"
#include "../wait/wait.h"
#include "backoff.h"

int tutex_spin_lock_slow(tutex_spin_t *lock, const struct timespec *deadline, unsigned int flags)
{
	struct tutex_backoff backoff = { 0 };

	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;

	/* Read before trying: even a failed compare-and-swap takes the cache line from the owner. */
	while (tutex_peek(&lock->locked) || !tutex_spin_trylock(lock)) {
		if (tutex_deadline_passed(deadline, flags))
			return -ETIMEDOUT;
		tutex_backoff_pause(&backoff);
	}
	return 0;
}
