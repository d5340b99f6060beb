/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the library tells its observers. A contended lock reads:
 *
 *     CONTEND  (SLEEP  AWAKE)...  ACQUIRE or GIVE_UP    RELEASE  (WAKE  WOKE)
 *
 * and an uncontended one just ACQUIRE or TRY, then RELEASE. The library's own
 * locks are compiled with TUTEX_UNOBSERVED, so they are never acquired or
 * released here. Only the hooks of their slow paths fire.
 */
#ifndef TUTEX_OBSERVER_H
#define TUTEX_OBSERVER_H

#include <tutex/hook.h>

enum tutex_event_type {
	/* @object is a lock, and @value its state. */
	TUTEX_ON_CONTEND = 1, /* it is busy, and the wait begins */
	TUTEX_ON_ACQUIRE,
	TUTEX_ON_TRY, /* by a trylock, which cannot deadlock; or by the preload's sem_wait() */
	TUTEX_ON_GIVE_UP,
	TUTEX_ON_RELEASE, /* just before. A hybrid lock is released as the futex lock that it is */
	TUTEX_ON_STATE, /* a slow path has changed it */
	TUTEX_ON_STARVE, /* a waiter has asked for a handoff */
	TUTEX_ON_HANDOFF, /* an unlock grants that */
	TUTEX_ON_TICKET, /* the waiter has accepted it */
	TUTEX_ON_FORGET, /* its memory is no longer this lock. Few programs say so */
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

	TUTEX_EVENT_TYPES
};

struct tutex_event {
	enum tutex_event_type type;
	enum tutex_kind kind;
	const void *object; /* only a name: it may have been freed, so never follow it */
	uint64_t value;
	const void *caller; /* the return address of the hook, where a useful backtrace starts */
	bool timed; /* of a lock call: it has a deadline */
};

/*
 * An observer runs in the thread of the event, perhaps in a signal handler or
 * within malloc(). It must not wait for the program's locks, switch fibers or
 * pass a cancellation point. errno is saved for it. Unless it is @reentrant, it
 * is not called while any observer is already running in that thread.
 */
struct tutex_observer {
	void (*see)(const struct tutex_event *event);
	bool reentrant;
	struct tutex_observer *next;
};

/* Add @observer for good. Do it in start_observers(), or before the program has threads. */
void tutex_observe(struct tutex_observer *observer);

/* Tell the observers. The first makes the event, with its own caller as @caller. */
void tutex_notify(enum tutex_event_type type, enum tutex_kind kind, const void *object,
		  uint64_t value) __attribute__((cold));
void tutex_report(const struct tutex_event *event);

/* To ThreadSanitizer and to tutex check, a hook would be one more step of the lock. */
#ifdef TUTEX_INSTRUMENTED
#define tutex_hooks_on() false
#else
#define tutex_hooks_on() tutex_unlikely(tutex_has_observers)
#endif

/* The hook of a slow path. Its arguments are evaluated only if somebody observes. */
#define tutex_hook(type, kind, object, value) \
	(tutex_hooks_on() ? tutex_notify(type, TUTEX_KIND_##kind, object, value) : (void)0)

#define tutex_hook_waiter(type, node) \
	tutex_hook(type, WORD, (const void *)(uintptr_t)(node)->key.offset, (uintptr_t)(node))

/* Make a raw call by way of @call, and report its sleeps and wakes. */
int tutex_detour_call(int (*call)(unsigned int command, void *args), unsigned int command,
		      void *args) __attribute__((cold));

#endif /* TUTEX_OBSERVER_H */
