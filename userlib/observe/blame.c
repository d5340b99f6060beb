// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "blame.h"

/* A wait that begins this soon after a release may have found that section still unlocking. */
#define UNLOCK_NS 100000

static void count_to(struct lock_waiters *waiters, uint64_t now)
{
	waiters->uncharged_ns += waiters->count * (now - waiters->counted_to_ns);
	waiters->counted_to_ns = now;
}

static void charge_blocker(struct profile_store *store, struct lock_waiters *waiters, uint64_t now)
{
	count_to(waiters, now);
	if (waiters->blocker)
		tutex_site_add(store, waiters->blocker, waiters->uncharged_ns, 0);
	else
		waiters->unseen_ns += waiters->uncharged_ns;
	waiters->uncharged_ns = 0;
}

void tutex_blame_add_waiter(struct profile_store *store, struct lock_waiters *waiters, uint64_t now)
{
	if (!waiters->awaited_since_ns) {
		charge_blocker(store, waiters, now);
		waiters->awaited_since_ns = now;
	}
	if (!waiters->count && now - waiters->released_ns > UNLOCK_NS)
		waiters->blocker = 0;
	count_to(waiters, now);
	waiters->count++;
}

void tutex_blame_remove_waiter(struct lock_waiters *waiters, uint64_t since, uint64_t now)
{
	count_to(waiters, now);
	waiters->count--;
	if (waiters->blocked && since <= waiters->blocker_ended_ns)
		waiters->blocked--;
}

void tutex_blame_taken(struct profile_store *store, struct lock_waiters *waiters, uint64_t now)
{
	charge_blocker(store, waiters, now);
	waiters->awaited_since_ns = waiters->count ? now : 0;
}

void tutex_blame_released(struct profile_store *store, struct lock_waiters *waiters, uint32_t site,
			  uint64_t own_ns, uint64_t now)
{
	uint64_t held_ns = now - waiters->awaited_since_ns, ns;

	count_to(waiters, now);
	ns = waiters->uncharged_ns;

	/* A reader that came later than the waiters leaves the rest to an earlier reader. */
	if (own_ns && own_ns < held_ns && waiters->count) {
		held_ns = own_ns;
		ns = own_ns * waiters->count < ns ? own_ns * waiters->count : ns;
	} else {
		waiters->awaited_since_ns = 0;
	}
	tutex_site_add(store, site, ns, 1);
	waiters->uncharged_ns -= ns;
	waiters->released_ns = now;

	if (!waiters->blocked || held_ns >= waiters->blocker_held_ns) {
		waiters->blocker = site;
		waiters->blocked = waiters->count;
		waiters->blocker_held_ns = held_ns;
		waiters->blocker_ended_ns = now;
	}
}
