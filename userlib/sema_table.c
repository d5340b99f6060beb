// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The twin of module/sema.c: the same 251 treaps and the same steps. Here a
 * root's lock is a hybrid lock, and a waiter sleeps on a futex of its own.
 */
#include <errno.h>
#include <tutex/calls.h>

#include "backend.h"
#include "process.h"
#include "sema_table.h"
#include "sleep.h"

/* It only shapes the treaps, and a process can harm nobody but itself by guessing it. */
#define SEED 0x5ca1ab1e0ddba11ULL

/* What a release gives the waiter that it chooses. */
enum grant {
	NOTHING_YET,
	CHANCE,
	TICKET
};

struct waiter {
	struct tutex_treap_node node; /* first, so that a node's address is its waiter's */
	uint32_t grant;
};

static struct tutex_sema_root *root_of(const struct tutex_key *key)
{
	return &tutex_process()->roots[tutex_key_root(key, SEED)];
}

static uint32_t *units_at(__u64 word)
{
	return (uint32_t *)(uintptr_t)word;
}

static bool take_unit(__u64 word)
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

static void dequeue(struct tutex_sema_root *root, struct waiter *waiter)
{
	tutex_treap_remove(&root->treap, &waiter->node);
	__atomic_fetch_sub(&root->nwait, 1, __ATOMIC_RELAXED);
}

/* Release */

/* False if nobody waits. */
static bool wake_first(__u64 word, enum grant grant)
{
	const struct tutex_key key = { .offset = word };
	struct tutex_sema_root *root = root_of(&key);
	struct waiter *waiter;

	/* (B), see module/table.h. Adding 0 reads and orders in one step. */
	if (!__atomic_fetch_add(&root->nwait, 0, __ATOMIC_SEQ_CST))
		return false;

	tutex_hybrid_lock(&root->lock);
	waiter = (struct waiter *)tutex_treap_first(&root->treap, &key);
	if (waiter)
		dequeue(root, waiter);
	tutex_hybrid_unlock(&root->lock);

	if (waiter) {
		/* The waiter's stack may be gone after the store. The wake uses only its address. */
		__atomic_store_n(&waiter->grant, grant, __ATOMIC_RELEASE);
		tutex_wake(&waiter->grant, 1, 0);
	}
	return waiter;
}

int tutex_table_release(const struct tutex_word_args *args)
{
	bool shared = args->flags & TUTEX_SHARED;

	if ((args->flags & TUTEX_HANDOFF) && !shared && wake_first(args->word, TICKET))
		return 1;
	if (!(args->flags & TUTEX_POSTED) && !add_unit(args->word))
		return -EOVERFLOW;
	if (shared)
		return tutex_wake(units_at(args->word), 1, TUTEX_SHARED);
	return wake_first(args->word, CHANCE);
}

/* Acquire */

/* True with a unit; false with @waiter queued. */
static bool take_or_queue(struct waiter *waiter, __u64 word, bool lifo)
{
	struct tutex_sema_root *root = root_of(&waiter->node.key);
	bool taken;

	if (take_unit(word))
		return true;

	tutex_hybrid_lock(&root->lock);
	__atomic_fetch_add(&root->nwait, 1, __ATOMIC_SEQ_CST); /* (A) */

	/* A release that did not see our count has left its unit for this second look. */
	taken = take_unit(word);
	if (taken)
		__atomic_fetch_sub(&root->nwait, 1, __ATOMIC_RELAXED);
	else
		tutex_treap_push(&root->treap, &waiter->node, lifo, SEED);
	tutex_hybrid_unlock(&root->lock);
	return taken;
}

/* False if a release has taken @waiter out first. */
static bool withdraw(struct waiter *waiter)
{
	struct tutex_sema_root *root = root_of(&waiter->node.key);
	bool queued;

	tutex_hybrid_lock(&root->lock);
	queued = tutex_treap_queued(&waiter->node);
	if (queued)
		dequeue(root, waiter);
	tutex_hybrid_unlock(&root->lock);
	return queued;
}

static bool granted(const struct waiter *waiter)
{
	return __atomic_load_n(&waiter->grant, __ATOMIC_ACQUIRE) != NOTHING_YET;
}

/* 0 if a release chose @waiter, even at the last moment. Either way it is no longer queued. */
static int await_grant(struct waiter *waiter, const struct tutex_acquire_args *args)
{
	int err = 0;

	while (!err && !granted(waiter))
		err = sleep_once(&waiter->grant, args);
	if (err && withdraw(waiter))
		return err;

	while (!granted(waiter))
		tutex_sleep_on(&waiter->grant, NOTHING_YET, NULL, 0);
	return 0;
}

/* Other processes cannot see this table, so they queue on the word itself: no lifo, no tickets. */
static int acquire_shared(const struct tutex_acquire_args *args)
{
	int err = 0;

	while (!err && !take_unit(args->word))
		err = sleep_once(units_at(args->word), args);
	return err;
}

int tutex_table_acquire(const struct tutex_acquire_args *args)
{
	if (args->flags & TUTEX_SHARED)
		return acquire_shared(args);

	/* A waiter that was chosen and then beaten to the unit keeps its place in front. */
	for (bool lifo = args->flags & TUTEX_LIFO;; lifo = true) {
		struct waiter waiter = { .node.key.offset = args->word };
		int err;

		if (take_or_queue(&waiter, args->word, lifo))
			return 0;

		err = await_grant(&waiter, args);
		if (err || waiter.grant == TICKET)
			return err;
	}
}

int tutex_table_waiters(__u64 word)
{
	const struct tutex_key key = { .offset = word };
	struct tutex_sema_root *root = root_of(&key);
	const struct tutex_treap_node *first;
	int waiters;

	tutex_hybrid_lock(&root->lock);
	first = tutex_treap_first(&root->treap, &key);
	waiters = first ? (int)first->length : 0;
	tutex_hybrid_unlock(&root->lock);
	return waiters;
}
