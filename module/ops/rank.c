// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Waiters that go ahead of the others, as real-time threads do in futex(2).
 *
 * A queue is sorted by serial, and no arrival gets one below TUTEX_FIRST_SERIAL.
 * A ranked waiter has its rank there instead. So the lowest rank is woken
 * first, and equal ranks keep their order of arrival.
 */
#include "ops.h"

/* Move a queued @waiter forward, to the place for @rank. Its bucket must be locked. */
void tutex_table_promote(struct tutex_waiter *waiter, unsigned int rank)
{
	struct tutex_waiter *place;
	struct tutex_walk walk;

	tutex_walk_begin(&walk, &waiter->word.key, waiter->bucket, waiter->bucket);
	place = walk.next;
	while (place->serial <= rank)
		place = list_next_entry(place, queue);

	waiter->serial = rank;
	if (place == waiter)
		return;

	list_del(&waiter->queue);
	list_add_tail(&waiter->queue, &place->queue);
	if (place == walk.next) {
		hlist_add_before(&waiter->chain, &place->chain);
		hlist_del_init(&place->chain);
	}
}

static int try_add_ranked(struct tutex_waiter *waiter, unsigned int rank)
{
	struct tutex_bucket *bucket = tutex_bucket_of(&waiter->word.key);
	int err = tutex_table_add(waiter);

	if (err)
		return err;

	spin_lock(&bucket->lock);
	err = tutex_word_compare(&waiter->word, waiter->expected);
	if (!err) {
		tutex_table_promote(waiter, rank);
		atomic_set(&waiter->sleeper->state, TUTEX_WAITING);
	}
	spin_unlock(&bucket->lock);
	return err;
}

/*
 * As tutex_table_add(), for a waiter that has a sleeper to itself. Wakers must
 * not see it at the back of the queue, so it is not WAITING until it has moved.
 */
int tutex_table_add_ranked(struct tutex_waiter *waiter, unsigned int rank)
{
	int err;

	atomic_set(&waiter->sleeper->state, TUTEX_GAVE_UP);
	do {
		err = try_add_ranked(waiter, rank);
		if (!err)
			return 0;
		tutex_table_remove(waiter);
	} while (tutex_word_retry(&waiter->word, TUTEX_READ, &err));

	atomic_set(&waiter->sleeper->state, TUTEX_WAITING);
	return err;
}
