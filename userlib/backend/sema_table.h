/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The semaphore table in user space. The contracts are those of the module's
 * ioctls, except that the arguments must be valid, and the word private and writable.
 */
#ifndef TUTEX_SEMA_TABLE_H
#define TUTEX_SEMA_TABLE_H

#include "thread_lock.h"
#include "treap.h"

/* It only shapes the treaps, and a process that guesses it can harm only itself. */
#define TUTEX_TABLE_SEED 0x5ca1ab1e0ddba11ULL

struct tutex_sema_root {
	tutex_thread_lock_t lock; /* guards the treap */
	uint32_t nwait; /* those queued, and those about to be; read without the lock */
	struct tutex_treap treap;
	uint32_t blocked_threads; /* those queued that are threads with no deadline */
} __attribute__((aligned(64)));

/* What a release gives the waiter that it chooses. */
enum tutex_grant {
	TUTEX_NOTHING_YET,
	TUTEX_CHANCE, /* a unit has been added, and anybody may take it */
	TUTEX_TICKET /* the waiter has a unit, which was never added to the word */
};

struct tutex_table_waiter {
	struct tutex_treap_node node; /* first, so that a node's address is its waiter's */
	uint32_t grant;
	bool blocks_thread; /* counted in its root's blocked_threads */

	/* NULL for a thread. park() returns when the waiter is no longer queued. */
	void (*park)(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args);
	void (*unpark)(struct tutex_table_waiter *waiter, bool handoff);
};

struct tutex_sema_root *tutex_table_root(__u64 word);

/* @waiter is the caller's place in the queue. A thread passes a zeroed one. */
int tutex_table_acquire(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args);
int tutex_table_release(const struct tutex_word_args *args);

/* signal_release.c: the same release, but safe in a signal handler. */
int tutex_table_release_or_defer(const struct tutex_word_args *args);

/* The same queues as a private futex: wait if *@args->word holds @expected, and wake. */
int tutex_table_wait(struct tutex_table_waiter *waiter, const struct tutex_acquire_args *args,
		     uint32_t expected);
void tutex_table_wake(__u64 word, int count);

/* Take @waiter out of its queue. False if a release has done so first. */
bool tutex_table_withdraw(struct tutex_table_waiter *waiter);

/* These do not use the table. They fail if there is no unit, or no room for one. */
bool tutex_take_unit(__u64 word);
bool tutex_add_unit(__u64 word);

/* How many wait on @word. */
int tutex_table_waiters(__u64 word);

#endif /* TUTEX_SEMA_TABLE_H */
