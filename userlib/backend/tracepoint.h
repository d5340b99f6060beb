/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tracepoints: how the library reports events to the observer library, if that
 * is loaded. A contended lock reports:
 *
 *     CONTEND  (SLEEP  AWAKE)...  ACQUIRE or GIVE_UP    RELEASE  (WAKE  WOKE)
 *
 * and an uncontended one just ACQUIRE or TRY, then RELEASE. Those come from
 * the wrappers in hook.h, which the library's own locks do not have.
 */
#ifndef TUTEX_TRACEPOINT_H
#define TUTEX_TRACEPOINT_H

#include <tutex/base.h>

enum tutex_event_type {
	/* @object is a lock, and @value its state. */
	TUTEX_ON_CONTEND = 1, /* it is busy, and the wait begins */
	TUTEX_ON_ACQUIRE,
	TUTEX_ON_TRY, /* by a trylock, which cannot deadlock */
	TUTEX_ON_GIVE_UP,
	TUTEX_ON_RELEASE, /* just before. A hybrid lock is released as the futex lock that it is */
	TUTEX_ON_STATE, /* a slow path has changed it */
	TUTEX_ON_STARVE, /* a waiter has asked for a handoff */
	TUTEX_ON_HANDOFF, /* an unlock grants that */
	TUTEX_ON_TICKET, /* the waiter has accepted it */
	TUTEX_ON_FORGET, /* its memory is no longer this lock. @value is 1 if it becomes a new one */
	TUTEX_ON_RANK, /* the program gives it @value as its rank */

	/* @object is a word. Sleeps nest: a semaphore's may be made of a futex's. */
	TUTEX_ON_SLEEP, /* @value is what it must hold, unless the kind is a semaphore */
	TUTEX_ON_AWAKE, /* @value is 0 or a negative errno value */
	TUTEX_ON_WAKE, /* just before. @value is the call's flags */
	TUTEX_ON_WOKE, /* just after. @value is how many, or a negative errno value */
	TUTEX_ON_REQUEUE, /* just before. @value is the word to which waiters go */

	/* The user-space table, with the root locked. @object is a word, and @value names a waiter. */
	TUTEX_ON_QUEUE_LAST,
	TUTEX_ON_QUEUE_FIRST,
	TUTEX_ON_WITHDRAW, /* these three are in the order of enum tutex_grant */
	TUTEX_ON_GRANT_CHANCE,
	TUTEX_ON_GRANT_TICKET,

	/* @object is a fiber. */
	TUTEX_ON_SWITCH, /* this thread is about to run it, or with NULL to run none */
	TUTEX_ON_FIBER_START, /* @value points to its name */
	TUTEX_ON_FIBER_END,

	TUTEX_EVENT_TYPES, /* the types above are stored in event logs, so their values are fixed */

	/* A call to the backend. @object points to its arguments, and may be read. */
	TUTEX_ON_CALL = 64, /* just before. @value is backend << 32 | command */
	TUTEX_ON_RETURN, /* just after. @value is command << 32 | (uint32_t)result */

	/* A lock's call on its semaphore. @object is the count of units, and may be read. */
	TUTEX_ON_UNIT_WANTED, /* before an acquire. @value is the flags */
	TUTEX_ON_UNIT_RESULT, /* after it. @value is 0 or -ETIMEDOUT */
	TUTEX_ON_UNIT_GIVEN /* before a release. @value is the flags; read only with TUTEX_HANDOFF */
};

struct tutex_event {
	enum tutex_event_type type;
	enum tutex_kind kind;
	const void *object; /* only a name: it may have been freed, so never follow it */
	uint64_t value;
	const void *caller; /* the tracepoint's return address, where a useful backtrace starts */
	bool timed; /* of a lock call: it has a deadline */
	bool prefers_readers; /* of a read lock: it does not wait behind a waiting writer */
};

typedef void tutex_tracer_t(const struct tutex_event *event);

/* Receives the events of this copy of libtutex. NULL if the program is not observed. */
extern __attribute__((visibility("hidden"))) tutex_tracer_t *tutex_tracer;

/* Defined by the observer library. Returns the tracer, or NULL if no tool asks for events. */
TUTEX_API tutex_tracer_t *tutex_observer_attach(void);

/* Make an event, with this function's caller as @caller, and pass it to the tracer. */
void tutex_trace_event(enum tutex_event_type type, enum tutex_kind kind, const void *object,
		       uint64_t value) __attribute__((cold));

/* To ThreadSanitizer and to tutex check, a tracepoint would be one more step of the lock. */
#ifdef TUTEX_INSTRUMENTED
#define tutex_tracing() false
#else
#define tutex_tracing() tutex_unlikely(tutex_tracer)
#endif

/* A tracepoint. Its arguments are evaluated only if the program is observed. */
#define tutex_trace(type, kind, object, value) \
	(tutex_tracing() ? tutex_trace_event(type, TUTEX_KIND_##kind, object, value) : (void)0)

#define tutex_trace_call(backend, command, args) \
	tutex_trace(TUTEX_ON_CALL, WORD, args, (uint64_t)(backend) << 32 | (command))
#define tutex_trace_return(command, args, result) \
	tutex_trace(TUTEX_ON_RETURN, WORD, args, (uint64_t)(command) << 32 | (uint32_t)(result))
#define tutex_trace_waiter(type, node) \
	tutex_trace(type, WORD, (const void *)(uintptr_t)(node)->key.offset, (uintptr_t)(node))

#endif /* TUTEX_TRACEPOINT_H */
