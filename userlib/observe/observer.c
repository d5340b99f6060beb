// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <pthread.h>

#include "observer.h"

__thread struct tutex_observed_thread tutex_observed_thread;

static struct tutex_observer *observers;
static __thread bool busy;

void tutex_observe(struct tutex_observer *observer)
{
	observer->next = observers;
	__atomic_store_n(&observers, observer, __ATOMIC_RELEASE);
}

static void tell_observers(const struct tutex_event *event)
{
	const struct tutex_observer *observer = __atomic_load_n(&observers, __ATOMIC_ACQUIRE);
	int saved_errno = errno;
	bool nested = busy;

	busy = true;
	for (; observer; observer = observer->next) {
		if (!nested || observer->reentrant)
			observer->see(event);
	}
	busy = nested;
	errno = saved_errno;
}

/*
 * Under the preload, a thread can be cancelled at any instruction of a sleep.
 * That must wait until no observer is half way. Disabling cancellation would
 * not do, since glibc still acts on a request that is already on its way.
 */
void tutex_notify_observers(const struct tutex_event *event)
{
	int cancel_type = PTHREAD_CANCEL_DEFERRED;

	if (event->type == TUTEX_ON_SLEEP || event->type == TUTEX_ON_AWAKE)
		pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &cancel_type);
	tell_observers(event);
	if (cancel_type != PTHREAD_CANCEL_DEFERRED)
		pthread_setcanceltype(cancel_type, NULL);
}

static void trace(const struct tutex_event *event)
{
	switch (event->type) {
	case TUTEX_ON_CALL:
		tutex_observed_thread.backend = event->value >> 32;
		return tutex_decode_call(event);
	case TUTEX_ON_RETURN:
		return tutex_decode_return(event);
	case TUTEX_ON_SWITCH:
		tutex_observed_thread.fiber = event->object;
		tutex_observed_thread.is_worker = true;
		return tutex_notify_observers(event);
	default:
		return tutex_notify_observers(event);
	}
}

/*
 * Each copy of libtutex in the process calls this from a constructor, so the
 * calls never overlap. A copy may be in a file that dlopen() has just loaded.
 */
tutex_tracer_t *tutex_observer_attach(void)
{
	static bool started;
	int saved_errno = errno;

	if (!started) {
		started = true;
		tutex_journal_start();
		tutex_profile_start();
		tutex_order_start();
	}
	tutex_journal_list_files();
	errno = saved_errno;
	return observers ? trace : NULL;
}
