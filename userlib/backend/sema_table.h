/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The semaphore table in user space. The contracts are those of the module's
 * ioctls, except that the arguments must be valid and the word writable.
 */
#ifndef TUTEX_SEMA_TABLE_H
#define TUTEX_SEMA_TABLE_H

#include <tutex/base.h>

#include "treap.h"

/* It only shapes the treaps, and a process can harm nobody but itself by guessing it. */
#define TUTEX_TABLE_SEED 0x5ca1ab1e0ddba11ULL

/* What a release gives the waiter that it chooses. */
enum tutex_grant {
	TUTEX_NOTHING_YET,
	TUTEX_CHANCE,
	TUTEX_TICKET
};

struct tutex_waiter {
	struct tutex_treap_node node; /* first, so that a node's address is its waiter's */
	struct tutex_fiber *fiber; /* NULL for a thread */
	uint32_t grant;
	bool blocks_thread; /* counted in its root's blocked_threads */
	bool wants_unit; /* or else it waits for its word to change */
};

struct tutex_sema_root *tutex_table_root(__u64 word);

int tutex_table_acquire(const struct tutex_acquire_args *args);
int tutex_table_release(const struct tutex_word_args *args);

/* Give the first waiter on a private @word a ticket. False, with nothing done, if there is none. */
bool tutex_table_hand_over(__u64 word);

/* A futex for fibers: park the caller if *@args->word holds @expected. 0 or -ETIMEDOUT. */
int tutex_table_wait(const struct tutex_acquire_args *args, uint32_t expected);
void tutex_table_wake(__u64 word, int count);

/* Take @waiter out of its queue. False if a release has done so first. */
bool tutex_table_withdraw(struct tutex_waiter *waiter);

/* Take a unit if there is one, without the table. */
bool tutex_take_unit(__u64 word);

/* Of a private word. */
int tutex_table_waiters(__u64 word);

#endif /* TUTEX_SEMA_TABLE_H */
