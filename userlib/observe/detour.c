// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Where locks go while they are observed: the same steps, with events between. */
#ifndef TUTEX_UNOBSERVED
#define TUTEX_UNOBSERVED /* or the detours would lead back here */
#endif

#include <errno.h>
#include <tutex.h>

#include "../backend/tracepoint.h"

/* Every lock starts with its state. */
static uint64_t state_of(const void *lock, enum tutex_kind kind)
{
	if (kind == TUTEX_KIND_MUTEX || kind == TUTEX_KIND_SEMA)
		return tutex_peek((const uint64_t *)lock);
	return tutex_peek((const uint32_t *)lock);
}

static bool try_lock(void *lock, enum tutex_kind kind)
{
	switch (kind) {
	case TUTEX_KIND_SPIN:
		return tutex_spin_trylock(lock);
	case TUTEX_KIND_FUTEX:
	case TUTEX_KIND_HYBRID:
		return tutex_futex_trylock(lock);
	case TUTEX_KIND_MUTEX:
		return tutex_mutex_trylock(lock);
	case TUTEX_KIND_SEMA:
		return tutex_sema_tryacquire(lock);
	case TUTEX_KIND_RDLOCK:
		return tutex_rwlock_tryrdlock(lock);
	default:
		return tutex_rwlock_trywrlock(lock);
	}
}

static int lock_slowly(void *lock, enum tutex_kind kind, const struct timespec *deadline,
		       unsigned int flags)
{
	switch (kind) {
	case TUTEX_KIND_SPIN:
		return tutex_spin_lock_slow(lock, deadline, flags);
	case TUTEX_KIND_FUTEX:
		return tutex_futex_lock_slow(lock, deadline, flags);
	case TUTEX_KIND_HYBRID:
		return tutex_hybrid_lock_slow(lock, deadline, flags);
	case TUTEX_KIND_MUTEX:
		return tutex_mutex_lock_slow(lock, deadline, flags);
	case TUTEX_KIND_SEMA:
		return tutex_sema_acquire_slow(lock, deadline, flags);
	case TUTEX_KIND_RDLOCK:
		return tutex_rwlock_rdlock_slow(lock, deadline, flags);
	default:
		return tutex_rwlock_wrlock_slow(lock, deadline, flags);
	}
}

static void report(const void *caller, enum tutex_event_type type, const void *lock,
		   enum tutex_kind kind, bool timed)
{
	const struct tutex_event event = { type, kind, lock, state_of(lock, kind), caller, timed };

	/* Copies of libtutex can share tutex_has_observers, so this one may not be attached yet. */
	if (tutex_tracer)
		tutex_tracer(&event);
}

int tutex_detour_try(void *lock, enum tutex_kind kind)
{
	if (!try_lock(lock, kind))
		return -EBUSY;

	report(__builtin_return_address(0), TUTEX_ON_TRY, lock, kind, false);
	return 0;
}

int tutex_detour_lock(void *lock, enum tutex_kind kind, const struct timespec *deadline,
		      unsigned int flags)
{
	const void *caller = __builtin_return_address(0);
	int err = 0;

	if (!try_lock(lock, kind)) {
		report(caller, TUTEX_ON_CONTEND, lock, kind, deadline);
		err = lock_slowly(lock, kind, deadline, flags);
	}
	report(caller, err ? TUTEX_ON_GIVE_UP : TUTEX_ON_ACQUIRE, lock, kind, deadline);
	return err;
}

void tutex_detour_release(const void *lock, enum tutex_kind kind)
{
	report(__builtin_return_address(0), TUTEX_ON_RELEASE, lock, kind, false);
}

void tutex_order_rank(void *lock, enum tutex_kind kind, uint32_t rank)
{
	if (tutex_tracing())
		tutex_trace_event(TUTEX_ON_RANK, kind, lock, rank);
}

void tutex_order_forget(const void *lock)
{
	tutex_trace(TUTEX_ON_FORGET, WORD, lock, 0);
}
