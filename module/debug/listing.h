/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A listing is a copy of who waits in one bucket or root. It is taken under
 * that lock and printed afterwards. User space decides how much there is to
 * copy, so a listing has limits, and records when it reached one.
 */
#ifndef TUTEX_LISTING_H
#define TUTEX_LISTING_H

#include "sema.h"
#include "table.h"

#define TUTEX_LISTED_KEYS 256
#define TUTEX_LISTED_WAITERS 1024
#define TUTEX_LISTED_PER_KEY 128
#define TUTEX_LISTED_DEPTH 32

struct tutex_listed_key {
	struct tutex_key key;
	unsigned int waiters; /* in its queue */
	unsigned int listed; /* how many of those were copied */
	bool uncounted; /* a futex queue was too long to count under the lock */

	/* Its place in a treap. */
	const char *side;
	unsigned int depth;
	u32 priority;
};

struct tutex_listed_waiter {
	pid_t pid, tid; /* as the reader's namespace knows them */
	char name[TASK_COMM_LEN];
	unsigned long address;
	unsigned long waited; /* in jiffies */
	bool in_file, watch;
};

struct tutex_listing {
	unsigned int n_keys, n_waiters;
	bool truncated; /* keys are missing */
	struct tutex_listed_key keys[TUTEX_LISTED_KEYS];
	struct tutex_listed_waiter waiters[TUTEX_LISTED_WAITERS]; /* in the order of their keys */
};

/* Both fill in @listing, which must be empty. */
void tutex_list_bucket(struct tutex_bucket *bucket, struct tutex_listing *listing);
void tutex_list_root(struct tutex_sema_root *root, struct tutex_listing *listing);

#endif /* TUTEX_LISTING_H */
