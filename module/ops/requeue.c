// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Requeue: wake some of a word's waiters and move the next ones, still asleep,
 * to another word. A broadcast uses it so that its waiters do not all wake
 * only to compete for one lock.
 */
#include "debug/debug.h"
#include "ops.h"

/* Make @word, which may belong to another process, hold what the key of @target needs. */
static void retarget(struct tutex_word *word, const struct tutex_word *target)
{
	if (word->key.space != target->key.space) {
		tutex_word_put(word);
		word->file = target->file ? get_file(target->file) : NULL;
		word->mm = NULL;
		tutex_word_keep(word);
	}

	/* We do not know where another process has mapped a shared word, if it has at all. */
	word->address = target->key.space == (unsigned long)current->mm ? target->address : NULL;
}

static int move_waiters(struct tutex_walk *walk, int count, const struct tutex_word *to)
{
	struct tutex_waiter *waiter;
	int moved = 0;

	while (moved < count && (waiter = tutex_walk_next(walk))) {
		/* A waiter that is moved to its own key keeps its place. */
		if (!tutex_key_equal(&waiter->word.key, &to->key)) {
			u64 serial = waiter->serial;

			tutex_report_requeue(waiter->sleeper, &waiter->word.key, &to->key);
			retarget(&waiter->word, to);
			tutex_table_move(waiter, &to->key, walk->other);
			if (serial < TUTEX_FIRST_SERIAL)
				tutex_table_promote(waiter, serial);
		}
		tutex_count(TUTEX_STAT_REQUEUED);
		moved++;
	}
	return moved;
}

static int compare_if_asked(const struct tutex_word *from, const struct tutex_requeue_args *args)
{
	return args->flags & TUTEX_COMPARE ? tutex_word_compare(from, args->expected) : 0;
}

static int try_requeue(const struct tutex_word *from, const struct tutex_word *to,
		       const struct tutex_requeue_args *args)
{
	struct tutex_bucket *from_bucket = tutex_bucket_of(&from->key);
	struct tutex_bucket *to_bucket = tutex_bucket_of(&to->key);
	int woken = 0, moved = 0;
	struct tutex_walk walk;
	LIST_HEAD(claimed);
	u64 cookie;
	int err;

	/* With nobody to wake or move, skip the locks, as a wake does. */
	err = compare_if_asked(from, args);
	smp_mb(); /* (B) in table.h */
	if (err || !atomic_read(&from_bucket->waiters))
		return err;

	/* Count one waiter on @to in advance, so that its wakers cannot miss those we move. */
	tutex_bucket_enter(to_bucket); /* (A) */
	tutex_buckets_lock(from_bucket, to_bucket);
	cookie = tutex_announce_waiter(&to->key);

	err = compare_if_asked(from, args);
	if (!err) {
		tutex_walk_begin(&walk, &from->key, from_bucket, to_bucket);
		woken = tutex_claim_waiters(&walk, args->wake_count, TUTEX_BITSET_ANY, &claimed);
		moved = move_waiters(&walk, args->move_count, to);
	}
	tutex_retract_waiter(&to->key, cookie);
	tutex_bucket_leave(to_bucket);

	/* Unpark last: a woken thread may go on to wake @to, and must find the moved waiters. */
	tutex_unlock_and_unpark(from_bucket, to_bucket, &claimed, woken, TUTEX_ANY_CPU);
	return err ?: woken + moved;
}

/* Requeue between words whose keys are known. The addresses in @args are ignored. */
int tutex_requeue_words(const struct tutex_word *from, const struct tutex_word *to,
			const struct tutex_requeue_args *args)
{
	int ret;

	tutex_count(TUTEX_STAT_REQUEUES);
	do {
		ret = try_requeue(from, to, args);
	} while (tutex_word_retry(from, TUTEX_READ, &ret));
	return ret;
}

int tutex_op_requeue(const struct tutex_requeue_args *args)
{
	struct tutex_word from, to;
	int ret;

	if (!tutex_requeue_valid(args))
		return -EINVAL;

	ret = tutex_word_get(&from, args->from, args->flags, TUTEX_READ);
	if (ret)
		return ret;
	ret = tutex_word_get(&to, args->to, args->flags, TUTEX_READ);
	if (ret)
		goto put_from;

	ret = tutex_requeue_words(&from, &to, args);
	tutex_word_put(&to);
put_from:
	tutex_word_put(&from);
	return ret;
}
