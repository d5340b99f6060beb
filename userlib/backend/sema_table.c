// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The same design as module/sema.c: 251 treaps, and the same steps. Here a root
 * is guarded by a hybrid lock, and a thread sleeps on a futex of its own.
 */
#include <errno.h>

#include "process.h"
#include "sema_table.h"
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

bool tutex_add_unit(__u64 word)
{
	uint32_t units = tutex_peek(units_at(word));

	while (units < TUTEX_SEMA_MAX) {
		if (tutex_cas(units_at(word), &units, units + 1, __ATOMIC_RELEASE))
			return true;
	}
	return false;
}

/* The caller has raised nwait. */
static void enqueue(struct tutex_sema_root *root, struct tutex_table_waiter *waiter, bool lifo)
{
	tutex_treap_push(&root->treap, &waiter->node, lifo, TUTEX_TABLE_SEED);
	root->blocked_threads += waiter->blocks_thread;
	tutex_trace_waiter(lifo ? TUTEX_ON_QUEUE_FIRST : TUTEX_ON_QUEUE_LAST, &waiter->node);
}

static void dequeue(struct tutex_sema_root *root, struct tutex_table_waiter *waiter,
		    enum tutex_grant grant)
{
	tutex_trace_waiter(TUTEX_ON_WITHDRAW + grant, &waiter->node);
	tutex_treap_remove(&root->treap, &waiter->node);
	root->blocked_threads -= waiter->blocks_thread;
	__atomic_store_n(&root->nwait, tutex_peek(&root->nwait) - 1, __ATOMIC_RELAXED);
}

/* Release */

static void wake(struct tutex_table_waiter *waiter, enum tutex_grant grant)
{
	typeof(waiter->unpark) unpark = waiter->unpark;

	/* A thread's stack may be gone after the store. Its wake uses only the address. */
	__atomic_store_n(&waiter->grant, grant, __ATOMIC_RELEASE);
	if (unpark)
		unpark(waiter, grant == TUTEX_TICKET);
	else
		tutex_thread_wake(&waiter->grant);
}

/* False if nobody waits. */
static bool wake_first(__u64 word, enum tutex_grant grant)
{
	const struct tutex_key key = { .offset = word };
	struct tutex_sema_root *root = tutex_table_root(word);
	struct tutex_table_waiter *waiter;

	/* (B), see module/table.h. A zero must be certain: adding 0 reads and orders in one step. */
	if (!tutex_peek(&root->nwait) && !__atomic_fetch_add(&root->nwait, 0, __ATOMIC_SEQ_CST))
		return false;

	tutex_thread_lock(&root->lock);
	waiter = (struct tutex_table_waiter *)tutex_treap_first(&root->treap, &key);
	if (waiter)
		dequeue(root, waiter, grant);
	tutex_thread_unlock(&root->lock);

	if (waiter)
		wake(waiter, grant);
	return waiter;
}

int tutex_table_release(const struct tutex_word_args *args)
{
	if ((args->flags & TUTEX_HANDOFF) && wake_first(args->word, TUTEX_TICKET))
		return 1;
	if (!(args->flags & TUTEX_POSTED) && !tutex_add_unit(args->word))
		return -EOVERFLOW;
	return wake_first(args->word, TUTEX_CHANCE);
}

/* Acquire */

static void prepare(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args)
{
	waiter->node.key = (struct tutex_key){ .offset = args->word };
	waiter->grant = TUTEX_NOTHING_YET;
	waiter->blocks_thread = !waiter->park && !(args->flags & TUTEX_TIMED);
}

/* True with a unit; false with @waiter queued. */
static bool take_or_queue(struct tutex_table_waiter *waiter, __u64 word, bool lifo)
{
	struct tutex_sema_root *root = tutex_table_root(word);
	bool taken;

	if (tutex_take_unit(word))
		return true;

	tutex_thread_lock(&root->lock);
	__atomic_fetch_add(&root->nwait, 1, __ATOMIC_SEQ_CST); /* (A) */

	/* A release that did not see our count has left its unit for this second look. */
	taken = tutex_take_unit(word);
	if (taken)
		__atomic_fetch_sub(&root->nwait, 1, __ATOMIC_RELAXED);
	else
		enqueue(root, waiter, lifo);
	tutex_thread_unlock(&root->lock);
	return taken;
}

bool tutex_table_withdraw(struct tutex_table_waiter *waiter)
{
	struct tutex_sema_root *root = tutex_table_root(waiter->node.key.offset);
	bool queued;

	tutex_thread_lock(&root->lock);
	queued = tutex_treap_queued(&waiter->node);
	if (queued)
		dequeue(root, waiter, TUTEX_NOTHING_YET);
	tutex_thread_unlock(&root->lock);
	return queued;
}

static bool granted(const struct tutex_table_waiter *waiter)
{
	return __atomic_load_n(&waiter->grant, __ATOMIC_ACQUIRE) != TUTEX_NOTHING_YET;
}

/* 0 if a release chose @waiter, even at the last moment. Either way it is no longer queued. */
static int wait_for_grant(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args)
{
	int err = 0;

	if (waiter->park) {
		waiter->park(waiter, args);
		return granted(waiter) ? 0 : -ETIMEDOUT;
	}

	while (!err && !granted(waiter))
		err = tutex_thread_wait(&waiter->grant, TUTEX_NOTHING_YET, args);
	if (err && tutex_table_withdraw(waiter))
		return err;

	/* A release has dequeued us, and is about to store the grant. */
	while (!granted(waiter))
		tutex_thread_wait(&waiter->grant, TUTEX_NOTHING_YET,
				  &(struct tutex_acquire_args){ 0 });
	return 0;
}

int tutex_table_acquire(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args)
{
	/* A waiter that was woken but lost the unit to another queues again at the front. */
	for (bool lifo = args->flags & TUTEX_LIFO;; lifo = true) {
		int err;

		prepare(waiter, args);
		if (take_or_queue(waiter, args->word, lifo))
			return 0;

		err = wait_for_grant(waiter, args);
		if (err || waiter->grant == TUTEX_TICKET)
			return err;
	}
}

/* The same queues as a futex */

int tutex_table_wait(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args,
		     uint32_t expected)
{
	struct tutex_sema_root *root = tutex_table_root(args->word);
	bool changed;

	prepare(waiter, args);
	tutex_thread_lock(&root->lock);
	__atomic_fetch_add(&root->nwait, 1, __ATOMIC_SEQ_CST); /* (A) */
	changed = __atomic_load_n(units_at(args->word), __ATOMIC_SEQ_CST) != expected;
	if (changed)
		__atomic_fetch_sub(&root->nwait, 1, __ATOMIC_RELAXED);
	else
		enqueue(root, waiter, false);
	tutex_thread_unlock(&root->lock);
	return changed ? 0 : wait_for_grant(waiter, args);
}

void tutex_table_wake(__u64 word, int count)
{
	/* Count first. Otherwise waiters that wake and wait again could keep this loop going. */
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

	tutex_thread_lock(&root->lock);
	first = tutex_treap_first(&root->treap, &key);
	waiters = first ? (int)first->length : 0;
	tutex_thread_unlock(&root->lock);
	return waiters;
}
