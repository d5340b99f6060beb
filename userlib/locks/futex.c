// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <tutex/locks/futex.h>

#include "../wait/wait.h"

void tutex_futex_init_shared(tutex_futex_t *lock)
{
	*lock = (tutex_futex_t){ .sharing = tutex_sharing() };
}

int tutex_futex_lock_slow(tutex_futex_t *lock, const struct timespec *deadline, unsigned int flags)
{
	if (!tutex_lock_deadline_valid(deadline, flags))
		return -EINVAL;
	flags |= tutex_wait_flags(lock->sharing);

	/*
	 * A thread that comes here cannot know whether others sleep too, so it
	 * takes the lock as CONTENDED. At worst, its unlock finds nobody to wake.
	 */
	while (__atomic_exchange_n(&lock->state, TUTEX_FUTEX_CONTENDED, __ATOMIC_ACQUIRE) !=
	       TUTEX_FUTEX_FREE) {
		if (tutex_task_wait(&lock->state, TUTEX_FUTEX_CONTENDED, deadline, flags))
			return -ETIMEDOUT;
	}
	return 0;
}

/* The next owner may have freed @lock by now. A wake uses only its address. */
void tutex_futex_unlock_slow(tutex_futex_t *lock, uint32_t was, uint32_t sharing)
{
	if (was == TUTEX_FUTEX_FREE)
		tutex_die("unlock of a lock that is not locked");
	tutex_task_wake(&lock->state, 1, tutex_wake_flags(sharing));
}
