/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The semaphore table, after Go's runtime.
 *
 * A semaphore is a 32-bit count of units in user memory. Its waiters queue in
 * one of 251 roots. A plain release adds a unit and wakes a waiter, which must
 * then compete for it with any new caller. A handoff gives the first waiter a
 * ticket instead: the unit never appears in the word, so nobody can steal it.
 *
 * Unlike Go's, these waits can time out or be interrupted. A waiter that a
 * release has woken always either tries to take the unit or passes it on.
 */
#ifndef TUTEX_SEMA_H
#define TUTEX_SEMA_H

#include <linux/siphash.h>
#include <linux/spinlock.h>

#include "sleeper.h"
#include "treap.h"
#include "word.h"

struct tutex_sema_root {
	spinlock_t lock; /* guards the treap */
	atomic_t nwait; /* those queued, and those about to be; read without the lock */
	struct tutex_treap treap;
} ____cacheline_aligned_in_smp;

struct tutex_sema_waiter {
	struct tutex_treap_node node;
	struct tutex_sleeper sleeper;
	const struct tutex_word *word;
};

struct tutex_sema_table {
	struct tutex_sema_root roots[TUTEX_SEMA_ROOTS];
	u64 seed; /* for choosing a root */
	siphash_key_t secret; /* for hashes that must not reveal a kernel address */
};

extern struct tutex_sema_table tutex_sema_table;

static inline struct tutex_sema_root *tutex_sema_root_of(const struct tutex_key *key)
{
	return &tutex_sema_table.roots[tutex_key_root(key, tutex_sema_table.seed)];
}

void tutex_sema_init(void);

#endif /* TUTEX_SEMA_H */
