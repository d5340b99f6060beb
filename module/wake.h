/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The two halves of a wake: claim sleepers under the bucket's lock, unpark them outside it. */
#ifndef TUTEX_WAKE_H
#define TUTEX_WAKE_H

#include "table.h"

/* Take up to @count waiters that match @bitset out of the table, onto @claimed. */
int tutex_claim_waiters(struct tutex_walk *walk, int count, u32 bitset, struct list_head *claimed);

void tutex_unpark_all(struct list_head *claimed, enum tutex_placement placement);

/* Both halves. Returns how many were woken. */
int tutex_wake_key(const struct tutex_key *key, int count, u32 bitset,
		   enum tutex_placement placement);

#endif /* TUTEX_WAKE_H */
