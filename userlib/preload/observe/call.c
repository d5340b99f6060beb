// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "call.h"

static void ignore(const struct tutex_event *event)
{
}

tutex_tracer_t *call_tracer = ignore;
bool call_may_try;

void report_wake(struct tutex_event *call, unsigned int count)
{
	if (!count)
		return;
	report(call, TUTEX_ON_WAKE, 0);
	report(call, TUTEX_ON_WOKE, count);
}

/* Waits */

static void report_end(struct wait *wait, int err)
{
	if (wait->call->kind != TUTEX_KIND_SPIN)
		report(wait->call, TUTEX_ON_AWAKE, is_acquired(err) ? 0 : -err);
	if (wait->for_lock && !is_acquired(err))
		report(wait->call, TUTEX_ON_GIVE_UP, wait->state);
}

static void on_cancel(void *wait)
{
	report_end(wait, EINTR);
}

void wait_begin(struct wait *wait, struct tutex_event *call, bool for_lock, uint64_t state)
{
	*wait = (struct wait){ .call = call, .for_lock = for_lock, .state = state };
	if (for_lock)
		report(call, TUTEX_ON_CONTEND, state);
	if (call->kind != TUTEX_KIND_SPIN) {
		struct tutex_event sleep = *call;

		/* A semaphore's kind would mean a sleep in our own semaphore table. */
		if (for_lock)
			sleep.kind = TUTEX_KIND_WORD;
		report(&sleep, TUTEX_ON_SLEEP, state);
	}
	cleanup_push(&wait->cleanup, on_cancel, wait);
}

int wait_end(struct wait *wait, int err)
{
	cleanup_pop(&wait->cleanup, false);
	report_end(wait, err);
	return err;
}

int c11_error(int result)
{
	switch (result) {
	case thrd_success:
		return 0;
	case thrd_busy:
		return EBUSY;
	case thrd_timedout:
		return ETIMEDOUT;
	default:
		return EINVAL;
	}
}

/* Start-up */

/* ThreadSanitizer defines these. It sees the observers' memcpy() calls, but not their locks. */
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
#pragma weak AnnotateIgnoreWritesBegin
#pragma weak AnnotateIgnoreWritesEnd

static tutex_tracer_t *observers;

static void trace_unsanitized(const struct tutex_event *event)
{
	AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
	observers(event);
	AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

static __attribute__((constructor(102))) void attach(void)
{
	observers = tutex_observer_attach();
	if (!observers)
		return;
	call_may_try = next_is_glibc();
	call_tracer = AnnotateIgnoreWritesBegin ? trace_unsanitized : observers;
}
