// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The twin of module/sema.c: the same 251 treaps and the same steps. Here a
 * root's lock is a hybrid lock. A thread that waits sleeps on a futex of its
 * own, and a fiber parks. Both stand in the same queue.
 */
#include <errno.h>
#include <tutex/calls.h>

#include "backend.h"
#include "../wait/parking.h"
#include "process.h"
#include "sema_table.h"
#include "../wait/sleep.h"
#include "tracepoint.h"

struct tutex_sema_root *tutex_table_root(__u64 word)
{
	const struct tutex_key key = { .offset = word };

	return &tutex_process()->roots[tutex_key_root(&key, TUTEX_TABLE_SEED)];
}

static uint32_t *units_at(__u64 word)
{
	return (uint32_t *)(uintptr_t)word;
}

bool tutex_take_unit(__u64 word)
{
	uint32_t units = __atomic_load_n(units_at(word), __ATOMIC_SEQ_CST);

	while (units) {
		if (tutex_cas(units_at(word), &units, units - 1, __ATOMIC_ACQUIRE))
			return true;
	}
	return false;
}

static bool add_unit(__u64 word)
{
	uint32_t units = tutex_peek(units_at(word));

	while (units < TUTEX_SEMA_MAX) {
		if (tutex_cas(units_at(word), &units, units + 1, __ATOMIC_RELEASE))
			return true;
	}
	return false;
}

/* One sleep on @word, with the deadline and the sharing of @args. */
static int sleep_once(const uint32_t *word, const struct tutex_acquire_args *args)
{
	struct tutex_wait_args wait = {
		.word = (uintptr_t)word,
		.deadline = args->deadline,
		.bitset = TUTEX_BITSET_ANY,
		.flags = args->flags & ~TUTEX_LIFO,
	};
	int err = tutex_call(TUTEX_IOC_WAIT, &wait);

	return err == -EAGAIN ? 0 : err;
}

/* The caller has raised nwait. */
static void enqueue(struct tutex_sema_root *root, struct tutex_waiter *waiter, bool lifo)
{
	tutex_treap_push(&root->treap, &waiter->node, lifo, TUTEX_TABLE_SEED);
	root->blocked_threads += waiter->blocks_thread;
	tutex_trace_waiter(lifo ? TUTEX_ON_QUEUE_FIRST : TUTEX_ON_QUEUE_LAST, &waiter->node);
}

static void dequeue(struct tutex_sema_root *root, struct tutex_waiter *waiter,
		    enum tutex_grant grant)
{
	tutex_trace_waiter(TUTEX_ON_WITHDRAW + grant, &waiter->node);
	tutex_treap_remove(&root->treap, &waiter->node);
	root->blocked_threads -= waiter->blocks_thread;
	__atomic_store_n(&root->nwait, tutex_peek(&root->nwait) - 1, __ATOMIC_RELAXED);
}

/* Release */

static void wake(struct tutex_waiter *waiter, enum tutex_grant grant)
{
	struct tutex_fiber *fiber = waiter->fiber;

	/* A thread's stack may be gone after the store. Its wake uses only the address. */
	__atomic_store_n(&waiter->grant, grant, __ATOMIC_RELEASE);
	if (fiber)
		tutex_fiber_unpark(fiber, grant == TUTEX_TICKET);
	else
		tutex_wake(&waiter->grant, 1, 0);
}

/* False if nobody waits. */
static bool wake_first(__u64 word, enum tutex_grant grant)
{
	const struct tutex_key key = { .offset = word };
	struct tutex_sema_root *root = tutex_table_root(word);
	struct tutex_waiter *waiter;

	/* (B), see module/table.h. A zero must be certain: adding 0 reads and orders in one step. */
	if (!tutex_peek(&root->nwait) && !__atomic_fetch_add(&root->nwait, 0, __ATOMIC_SEQ_CST))
		return false;

	tutex_lock_as_thread(&root->lock);
	waiter = (struct tutex_waiter *)tutex_treap_first(&root->treap, &key);
	if (waiter)
		dequeue(root, waiter, grant);
	tutex_hybrid_unlock(&root->lock);

	if (waiter)
		wake(waiter, grant);
	return waiter;
}

bool tutex_table_hand_over(__u64 word)
{
	return wake_first(word, TUTEX_TICKET);
}

int tutex_table_release(const struct tutex_word_args *args)
{
	bool shared = args->flags & TUTEX_SHARED;

	if ((args->flags & TUTEX_HANDOFF) && !shared && tutex_table_hand_over(args->word))
		return 1;
	if (!(args->flags & TUTEX_POSTED) && !add_unit(args->word))
		return -EOVERFLOW;
	if (shared) {
		struct tutex_wake_args wake = {
			.word = args->word,
			.count = 1,
			.bitset = TUTEX_BITSET_ANY,
			.flags = TUTEX_SHARED,
		};

		return tutex_linux_call(TUTEX_IOC_WAKE, &wake);
	}
	return wake_first(args->word, TUTEX_CHANCE);
}

/* Acquire */

/* A waiter for the caller: its fiber's, or else @spare. */
static struct tutex_waiter *new_waiter(struct tutex_waiter *spare,
				       const struct tutex_acquire_args *args, bool wants_unit)
{
	struct tutex_fiber *fiber = tutex_running_fiber();
	struct tutex_waiter *waiter = fiber ? tutex_fiber_waiter(fiber) : spare;

	waiter->node.key = (struct tutex_key){ .offset = args->word };
	waiter->fiber = fiber;
	waiter->grant = TUTEX_NOTHING_YET;
	waiter->blocks_thread = !fiber && !(args->flags & TUTEX_TIMED);
	waiter->wants_unit = wants_unit;
	return waiter;
}

/* True with a unit; false with @waiter queued. */
static bool take_or_queue(struct tutex_waiter *waiter, __u64 word, bool lifo)
{
	struct tutex_sema_root *root = tutex_table_root(word);
	bool taken;

	if (tutex_take_unit(word))
		return true;

	tutex_lock_as_thread(&root->lock);
	__atomic_fetch_add(&root->nwait, 1, __ATOMIC_SEQ_CST); /* (A) */

	/* A release that did not see our count has left its unit for this second look. */
	taken = tutex_take_unit(word);
	if (taken)
		__atomic_fetch_sub(&root->nwait, 1, __ATOMIC_RELAXED);
	else
		enqueue(root, waiter, lifo);
	tutex_hybrid_unlock(&root->lock);
	return taken;
}

bool tutex_table_withdraw(struct tutex_waiter *waiter)
{
	struct tutex_sema_root *root = tutex_table_root(waiter->node.key.offset);
	bool queued;

	tutex_lock_as_thread(&root->lock);
	queued = tutex_treap_queued(&waiter->node);
	if (queued)
		dequeue(root, waiter, TUTEX_NOTHING_YET);
	tutex_hybrid_unlock(&root->lock);
	return queued;
}

static bool granted(const struct tutex_waiter *waiter)
{
	return __atomic_load_n(&waiter->grant, __ATOMIC_ACQUIRE) != TUTEX_NOTHING_YET;
}

/* 0 if a release chose @waiter, even at the last moment. Either way it is no longer queued. */
static int await_grant(struct tutex_waiter *waiter, const struct tutex_acquire_args *args)
{
	int err = 0;

	if (waiter->fiber) {
		tutex_fiber_park(waiter->fiber, &args->deadline, args->flags);
		return granted(waiter) ? 0 : -ETIMEDOUT;
	}

	while (!err && !granted(waiter))
		err = sleep_once(&waiter->grant, args);
	if (err && tutex_table_withdraw(waiter))
		return err;

	while (!granted(waiter))
		tutex_sleep_on(&waiter->grant, TUTEX_NOTHING_YET, NULL, 0);
	return 0;
}

/* Other processes cannot see this table, so they queue on the word itself: no lifo, no tickets. */
static int acquire_shared(const struct tutex_acquire_args *args)
{
	int err = 0;

	while (!err && !tutex_take_unit(args->word))
		err = sleep_once(units_at(args->word), args);
	return err;
}

int tutex_table_acquire(const struct tutex_acquire_args *args)
{
	if (args->flags & TUTEX_SHARED)
		return acquire_shared(args);

	/* A waiter that was chosen and then beaten to the unit keeps its place in front. */
	for (bool lifo = args->flags & TUTEX_LIFO;; lifo = true) {
		struct tutex_waiter spare;
		struct tutex_waiter *waiter = new_waiter(&spare, args, true);
		int err;

		if (take_or_queue(waiter, args->word, lifo))
			return 0;

		err = await_grant(waiter, args);
		if (err || waiter->grant == TUTEX_TICKET)
			return err;
	}
}

/* The same queues as a futex, for fibers on a condition variable */

int tutex_table_wait(const struct tutex_acquire_args *args, uint32_t expected)
{
	struct tutex_sema_root *root = tutex_table_root(args->word);
	struct tutex_waiter spare;
	struct tutex_waiter *waiter = new_waiter(&spare, args, false);
	bool changed;

	tutex_lock_as_thread(&root->lock);
	__atomic_fetch_add(&root->nwait, 1, __ATOMIC_SEQ_CST); /* (A) */
	changed = __atomic_load_n(units_at(args->word), __ATOMIC_SEQ_CST) != expected;
	if (changed)
		__atomic_fetch_sub(&root->nwait, 1, __ATOMIC_RELAXED);
	else
		enqueue(root, waiter, false);
	tutex_hybrid_unlock(&root->lock);
	return changed ? 0 : await_grant(waiter, args);
}

void tutex_table_wake(__u64 word, int count)
{
	/* Counted first, or we could chase for ever those who wake and wait again. */
	int waiters = count > 1 ? tutex_table_waiters(word) : count;

	for (int i = 0; i < count && i < waiters; i++)
		wake_first(word, TUTEX_CHANCE);
}

int tutex_table_waiters(__u64 word)
{
	const struct tutex_key key = { .offset = word };
	struct tutex_sema_root *root = tutex_table_root(word);
	const struct tutex_treap_node *first;
	int waiters;

	tutex_lock_as_thread(&root->lock);
	first = tutex_treap_first(&root->treap, &key);
	waiters = first ? (int)first->length : 0;
	tutex_hybrid_unlock(&root->lock);
	return waiters;
}
