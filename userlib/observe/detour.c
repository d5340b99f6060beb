// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Where locks and raw calls go while they are observed: the same steps, with events between. */
#ifndef TUTEX_UNOBSERVED
#define TUTEX_UNOBSERVED /* or the detours would lead back here */
#endif

#include <errno.h>
#include <tutex.h>

#include "observer.h"

/* Locks */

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

	tutex_report(&event);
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

/* Raw calls. Those on many words at once are reported with no word. */

static void report_word(enum tutex_event_type type, uint64_t word, uint64_t value)
{
	tutex_notify(type, TUTEX_KIND_WORD, (const void *)(uintptr_t)word, value);
}

/* Returns the event that will end the call, or 0 if it neither sleeps nor wakes. */
static enum tutex_event_type report_start(unsigned int command, const void *args)
{
	const union {
		struct tutex_wait_args wait;
		struct tutex_swap_args swap;
		struct tutex_acquire_args acquire;
		struct tutex_word_args release;
		struct tutex_wake_args wake;
		struct tutex_wake_op_args wake_op;
		struct tutex_requeue_args requeue;
	} *as = args;

	switch (command) {
	case TUTEX_IOC_WAIT:
		report_word(TUTEX_ON_SLEEP, as->wait.word, as->wait.expected);
		return TUTEX_ON_AWAKE;
	case TUTEX_IOC_WAIT_ANY:
		report_word(TUTEX_ON_SLEEP, 0, 0);
		return TUTEX_ON_AWAKE;
	case TUTEX_IOC_SWAP:
		/* How many it wakes is never told: at most one. */
		report_word(TUTEX_ON_WAKE, as->swap.wake_word, as->swap.wait.flags);
		report_word(TUTEX_ON_WOKE, 0, 1);
		report_word(TUTEX_ON_SLEEP, as->swap.wait.word, as->swap.wait.expected);
		return TUTEX_ON_AWAKE;
	case TUTEX_IOC_ACQUIRE:
		report_word(TUTEX_ON_SLEEP, as->acquire.word, 0);
		return TUTEX_ON_AWAKE;
	case TUTEX_IOC_RELEASE:
		report_word(TUTEX_ON_WAKE, as->release.word, as->release.flags);
		return TUTEX_ON_WOKE;
	case TUTEX_IOC_WAKE_ONE:
		report_word(TUTEX_ON_WAKE, (uintptr_t)args, 0);
		return TUTEX_ON_WOKE;
	case TUTEX_IOC_WAKE:
		report_word(TUTEX_ON_WAKE, as->wake.word, as->wake.flags);
		return TUTEX_ON_WOKE;
	case TUTEX_IOC_WAKE_OP:
		report_word(TUTEX_ON_WAKE, as->wake_op.word, as->wake_op.flags);
		return TUTEX_ON_WOKE;
	case TUTEX_IOC_REQUEUE:
		report_word(TUTEX_ON_REQUEUE, as->requeue.from, as->requeue.to);
		if (!as->requeue.wake_count)
			return 0;
		report_word(TUTEX_ON_WAKE, as->requeue.from, as->requeue.flags);
		return TUTEX_ON_WOKE;
	default:
		return 0;
	}
}

int tutex_detour_call(int (*call)(unsigned int command, void *args), unsigned int command,
		      void *args)
{
	enum tutex_event_type end = report_start(command, args);
	int ret = call(command, args);

	/* A wait on several words returns the index of one. */
	if (end)
		report_word(end, 0, end == TUTEX_ON_AWAKE && ret > 0 ? 0 : ret);
	return ret;
}
