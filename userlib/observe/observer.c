// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The entry point of the observer library: it receives events, and passes them on. */
#include <errno.h>
#include <pthread.h>

#include "observer.h"

__thread struct tutex_observed_thread tutex_observed_thread;

static tutex_tracer_t *recorder, *profiler, *order_checker;

uint64_t tutex_event_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void tutex_notify_observers(const struct tutex_event *event)
{
	int saved_errno = errno, cancel_type = PTHREAD_CANCEL_DEFERRED;
	bool nested = tutex_observed_thread.in_observer;

	/*
	 * Under the preload, a thread can be cancelled at any instruction of a sleep.
	 * That must wait until the observers have finished. Disabling cancellation is
	 * not enough, since glibc still acts on a request that was already sent.
	 */
	if (event->type == TUTEX_ON_SLEEP || event->type == TUTEX_ON_AWAKE)
		pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &cancel_type);

	tutex_observed_thread.in_observer = true;
	if (order_checker && !nested)
		order_checker(event);
	if (profiler && !nested)
		profiler(event);
	if (recorder) {
		tutex_observed_thread.is_nested = nested;
		recorder(event);
	}
	tutex_observed_thread.in_observer = nested;

	errno = saved_errno;
	if (cancel_type != PTHREAD_CANCEL_DEFERRED)
		pthread_setcanceltype(cancel_type, NULL);
}

void tutex_dispatch_event(const struct tutex_event *event)
{
	switch (event->type) {
	case TUTEX_ON_CALL:
		tutex_observed_thread.backend = event->value >> 32;
		return tutex_decode_call(event);
	case TUTEX_ON_RETURN:
		return tutex_decode_return(event);
	case TUTEX_ON_UNIT_WANTED ... TUTEX_ON_UNIT_GIVEN:
		return tutex_decode_unit(event);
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
		recorder = tutex_event_log_start();
		profiler = tutex_profile_start();
		order_checker = tutex_order_start();
	}
	tutex_event_log_list_files();
	errno = saved_errno;
	if (recorder || (profiler && order_checker))
		return tutex_dispatch_event;
	if (profiler)
		return tutex_profile_shortcut;
	return order_checker ? tutex_order_shortcut : NULL;
}
