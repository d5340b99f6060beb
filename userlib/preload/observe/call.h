/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Observing glibc's locks. Each wrapper reports its call with the events of
 * tracepoint.h, and forwards it to the next definition. The result, errno and
 * cancellation are all the next definition's.
 *
 * We cannot see inside a call, so one that has to wait is reported as one sleep.
 */
#ifndef PRELOAD_CALL_H
#define PRELOAD_CALL_H

#include "../../backend/tracepoint.h"
#include "../glibc.h"
#include "../next.h"

/* Receives the events. It ignores them until our constructor has run. */
extern __attribute__((visibility("hidden"))) tutex_tracer_t *call_tracer;

/* May a lock call begin with a trylock? Not if another library would see that extra call. */
extern __attribute__((visibility("hidden"))) bool call_may_try;

/* Describes a call to the wrapper in which it is written. Its events differ in type and value. */
#define CALL(KIND, lock, ...)                                          \
	(&(struct tutex_event){ .kind = TUTEX_KIND_##KIND,             \
				.object = (const void *)(lock),        \
				.caller = __builtin_return_address(0), \
				__VA_ARGS__ })

static inline void report(struct tutex_event *call, enum tutex_event_type type, uint64_t value)
{
	call->type = type;
	call->value = value;
	call_tracer(call);
}

/* Report that this thread is about to wake up to @count of the object's waiters, if any. */
void report_wake(struct tutex_event *call, unsigned int count);

/* A call that may block. If it is cancelled or left by longjmp(), its end is still reported. */
struct wait {
	struct tutex_event *call;
	bool for_lock; /* and not for a condition, a thread or a barrier */
	uint64_t state; /* of the lock, when the wait began */
	struct _pthread_cleanup_buffer cleanup;
};

void wait_begin(struct wait *wait, struct tutex_event *call, bool for_lock, uint64_t state);

/* Returns @err, the call's error number. */
int wait_end(struct wait *wait, int err);

/* After EOWNERDEAD, the caller owns the mutex too. */
static inline bool is_acquired(int err)
{
	return !err || err == EOWNERDEAD;
}

/*
 * Take @lock by evaluating @forward, which gives an error number. Only a trylock
 * shows for certain whether the call has to wait, so one comes first if @can_try.
 * Otherwise we read the lock's state, and may miss a wait that begins just then.
 *
 * TYPE_try(), TYPE_must_wait(), TYPE_state() and TYPE_acquired() must exist.
 */
#define OBSERVE_LOCK(TYPE, lock, description, can_try, forward)                     \
	({                                                                          \
		struct tutex_event *call = description;                             \
		bool tried = call_may_try && (can_try);                             \
		int err = tried ? TYPE##_try(lock) : EBUSY;                         \
		if (err) {                                                          \
			bool waits = err == EBUSY && TYPE##_must_wait(lock, tried); \
			struct wait wait;                                           \
			if (waits)                                                  \
				wait_begin(&wait, call, true, TYPE##_state(lock));  \
			err = forward;                                              \
			if (waits)                                                  \
				wait_end(&wait, err);                               \
		}                                                                   \
		if (is_acquired(err))                                               \
			TYPE##_acquired(lock, call, TUTEX_ON_ACQUIRE);              \
		err;                                                                \
	})

#define OBSERVE_TRYLOCK(TYPE, lock, description, forward)                 \
	({                                                                \
		int err = forward;                                        \
		if (is_acquired(err))                                     \
			TYPE##_acquired(lock, description, TUTEX_ON_TRY); \
		err;                                                      \
	})

/* Wait for something that is not a lock. */
#define OBSERVE_WAIT(description, forward)                \
	({                                                \
		struct wait wait;                         \
		wait_begin(&wait, description, false, 0); \
		wait_end(&wait, forward);                 \
	})

/* The inverse of c11_result(). */
int c11_error(int result);

#endif /* PRELOAD_CALL_H */
