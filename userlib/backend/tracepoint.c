// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tracepoint.h"

tutex_tracer_t *tutex_tracer;
__attribute__((visibility("default"))) bool tutex_has_observers; /* for hook.h */

void tutex_trace_event(enum tutex_event_type type, enum tutex_kind kind, const void *object,
		       uint64_t value)
{
	const struct tutex_event event = { type, kind, object, value,
					   .caller = __builtin_return_address(0) };

	tutex_tracer(&event);
}

/* The address of a weak function is NULL if nothing in the process defines it. */
#pragma weak tutex_observer_attach

/* This runs before the program's own constructors. */
static __attribute__((constructor(101))) void attach_observer(void)
{
	if (tutex_observer_attach)
		tutex_tracer = tutex_observer_attach();
	if (tutex_tracer)
		tutex_has_observers = true;
}
