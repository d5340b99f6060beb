// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A child of fork() inherits a mutex's state, but not the threads that wait for
 * it. A wake or a handoff to one of those would never be passed on. So the
 * state records the fork generation of its waiters, and a child drops them.
 */
#include "../backend/process.h"
#include "mutex_state.h"

static uint64_t drop_prefork_waiters(uint64_t state)
{
	return (state & (LOCKED | TUTEX_SEEN)) | LOCAL_BITS();
}

bool tutex_mutex_make_local(tutex_mutex_t *mutex)
{
	uint64_t seen = tutex_peek(&mutex->both);

	if (seen & SHARING)
		return false;

	while ((seen & GENERATION) != LOCAL_BITS() &&
	       !tutex_cas(&mutex->both, &seen, drop_prefork_waiters(seen), __ATOMIC_RELAXED))
		;
	return true;
}
