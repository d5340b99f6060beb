/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A listing is a copy of who waits in one bucket or root. It is taken under
 * that lock and printed afterwards. User space decides how much there is to
 * copy, so a listing has limits, and notes where it met them.
 */
#ifndef TUTEX_LISTING_H
#define TUTEX_LISTING_H

#include "sleeper.h"
#include "word.h"

#define TUTEX_LISTED_KEYS 256
#define TUTEX_LISTED_WAITERS 1024
#define TUTEX_LISTED_PER_KEY 128
#define TUTEX_LISTED_DEPTH 32

struct tutex_listed_key {
	struct tutex_key key;
	unsigned int waiters; /* in its queue */
	unsigned int listed; /* of those */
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
	bool cut; /* keys are missing */
	struct tutex_listed_key keys[TUTEX_LISTED_KEYS];
	struct tutex_listed_waiter waiters[TUTEX_LISTED_WAITERS]; /* key after key */
};

/* Add a key, at @depth in a treap. NULL if there is no room. */
struct tutex_listed_key *tutex_list_key(struct tutex_listing *listing, const struct tutex_key *key,
					unsigned int depth);

/* Add a queued waiter to the last key. False if there is no room. */
bool tutex_list_waiter(struct tutex_listing *listing, const struct tutex_sleeper *sleeper,
		       const struct tutex_word *word);

#endif /* TUTEX_LISTING_H */
