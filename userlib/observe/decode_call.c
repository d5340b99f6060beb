// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns calls to the backend into sleeps and wakes. A wait on several words names no word. */
#include <tutex/locks/mutex.h>

#include "observer.h"

union call_args {
	struct tutex_wait_args wait;
	struct tutex_swap_args swap;
	struct tutex_acquire_args acquire;
	struct tutex_word_args release;
	struct tutex_wake_args wake;
	struct tutex_wake_op_args wake_op;
	struct tutex_requeue_args requeue;
};

static void report(const struct tutex_event *call, enum tutex_event_type type, uint64_t word,
		   uint64_t value)
{
	const struct tutex_event event = { .type = type,
					   .object = (const void *)(uintptr_t)word,
					   .value = value,
					   .caller = call->caller };

	tutex_notify_observers(&event);
}

void tutex_decode_call(const struct tutex_event *call)
{
	const union call_args *args = call->object;

	switch ((uint32_t)call->value) {
	case TUTEX_IOC_WAIT:
		return report(call, TUTEX_ON_SLEEP, args->wait.word, args->wait.expected);
	case TUTEX_IOC_WAIT_ANY:
		return report(call, TUTEX_ON_SLEEP, 0, 0);
	case TUTEX_IOC_SWAP:
		/* The call does not return how many it woke, which is at most one. */
		report(call, TUTEX_ON_WAKE, args->swap.wake_word, args->swap.wait.flags);
		report(call, TUTEX_ON_WOKE, 0, 1);
		return report(call, TUTEX_ON_SLEEP, args->swap.wait.word, args->swap.wait.expected);
	case TUTEX_IOC_ACQUIRE:
		return report(call, TUTEX_ON_SLEEP, args->acquire.word, 0);
	case TUTEX_IOC_RELEASE:
		return report(call, TUTEX_ON_WAKE, args->release.word, args->release.flags);
	case TUTEX_IOC_WAKE_ONE:
		return report(call, TUTEX_ON_WAKE, (uintptr_t)args, 0);
	case TUTEX_IOC_WAKE:
		return report(call, TUTEX_ON_WAKE, args->wake.word, args->wake.flags);
	case TUTEX_IOC_WAKE_OP:
		return report(call, TUTEX_ON_WAKE, args->wake_op.word, args->wake_op.flags);
	case TUTEX_IOC_REQUEUE:
		report(call, TUTEX_ON_REQUEUE, args->requeue.from, args->requeue.to);
		if (args->requeue.wake_count)
			report(call, TUTEX_ON_WAKE, args->requeue.from, args->requeue.flags);
	}
}

void tutex_decode_return(const struct tutex_event *call)
{
	const union call_args *args = call->object;
	int32_t result = call->value;

	switch (call->value >> 32) {
	case TUTEX_IOC_WAIT:
	case TUTEX_IOC_WAIT_ANY: /* on success, it returns the index of a word */
	case TUTEX_IOC_SWAP:
	case TUTEX_IOC_ACQUIRE:
		return report(call, TUTEX_ON_AWAKE, 0, result > 0 ? 0 : result);
	case TUTEX_IOC_RELEASE:
	case TUTEX_IOC_WAKE_ONE:
	case TUTEX_IOC_WAKE:
	case TUTEX_IOC_WAKE_OP:
		return report(call, TUTEX_ON_WOKE, 0, result);
	case TUTEX_IOC_REQUEUE:
		if (args->requeue.wake_count)
			report(call, TUTEX_ON_WOKE, 0, result);
	}
}

static void report_lock(const struct tutex_event *call, enum tutex_event_type type,
			enum tutex_kind kind, const void *object, uint64_t value)
{
	tutex_notify_observers(
		&(struct tutex_event){ type, kind, object, value, .caller = call->caller });
}

/* A mutex has its units in the second half of its state word, and a semaphore in the first. */
void tutex_decode_unit(const struct tutex_event *call)
{
	const uint64_t *lock = (const uint64_t *)((uintptr_t)call->object & ~7UL);
	enum tutex_kind kind = lock == call->object ? TUTEX_KIND_SEMA : TUTEX_KIND_MUTEX;
	uint64_t mutex_bits = kind == TUTEX_KIND_MUTEX ? ~0ULL : 0, state;

	if (call->type == TUTEX_ON_UNIT_GIVEN) {
		if (call->value & TUTEX_HANDOFF & mutex_bits)
			report_lock(call, TUTEX_ON_HANDOFF, kind, lock, tutex_peek(lock));
		return;
	}

	state = tutex_peek(lock);
	if (call->type == TUTEX_ON_UNIT_WANTED) {
		bool starving = (state & TUTEX_MUTEX_STARVING & mutex_bits) &&
				(call->value & TUTEX_LIFO);

		report_lock(call, starving ? TUTEX_ON_STARVE : TUTEX_ON_STATE, kind, lock, state);
		report_lock(call, TUTEX_ON_SLEEP, TUTEX_KIND_SEMA, call->object, 0);
		return;
	}

	report_lock(call, TUTEX_ON_AWAKE, TUTEX_KIND_SEMA, call->object, call->value);
	if (!call->value && (state & TUTEX_MUTEX_HANDED & mutex_bits))
		report_lock(call, TUTEX_ON_TICKET, kind, lock,
			    state & ~(TUTEX_MUTEX_HANDED | TUTEX_MUTEX_STARVING));
}
