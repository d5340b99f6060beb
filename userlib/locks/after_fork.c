// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "after_fork.h"
#include "../backend/process.h"
#include "backoff.h"

#define DROPPING 0x80000000U /* with a generation: one of its threads is dropping the waiters */

bool tutex_once_after_fork(uint32_t *generation, void (*drop_waiters)(void *lock), void *lock)
{
	uint32_t ours = tutex_fork_generation(),
		 seen = __atomic_load_n(generation, __ATOMIC_ACQUIRE);
	struct tutex_backoff backoff = { 0 };

	if (tutex_likely(seen == ours))
		return false;

	for (; seen != ours; seen = __atomic_load_n(generation, __ATOMIC_ACQUIRE)) {
		if (seen != (ours | DROPPING) &&
		    tutex_cas(generation, &seen, ours | DROPPING, __ATOMIC_ACQUIRE)) {
			drop_waiters(lock);
			__atomic_store_n(generation, ours, __ATOMIC_RELEASE);
		} else {
			tutex_backoff_pause(&backoff);
		}
	}
	return true;
}
