// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Wake-op: change one word, wake another, and wake the first if its old value passes a test. */
#include "ops.h"

static u32 new_value(const struct tutex_operation *operation, u32 old)
{
	u32 operand = operation->operand;

	switch (operation->op) {
	case TUTEX_OP_ADD:
		return old + operand;
	case TUTEX_OP_OR:
		return old | operand;
	case TUTEX_OP_ANDN:
		return old & ~operand;
	case TUTEX_OP_XOR:
		return old ^ operand;
	default:
		return operand;
	}
}

static int claim_on(const struct tutex_key *key, struct tutex_bucket *bucket,
		    struct tutex_bucket *other, int count, struct list_head *claimed)
{
	struct tutex_walk walk;

	if (hlist_empty(&bucket->chain))
		return 0;

	tutex_walk_begin(&walk, key, bucket, other);
	return tutex_claim_waiters(&walk, count, TUTEX_BITSET_ANY, claimed);
}

/* Two wakes in one step: no waiter of either key runs until all have been chosen. */
int tutex_wake_two_keys(const struct tutex_key *a, int a_count, const struct tutex_key *b,
			int b_count)
{
	struct tutex_bucket *a_bucket = tutex_bucket_of(a), *b_bucket = tutex_bucket_of(b);
	LIST_HEAD(claimed);
	int woken;

	tutex_count(TUTEX_STAT_WAKES);
	smp_mb(); /* (B) in table.h */
	if (!atomic_read(&a_bucket->waiters) && !atomic_read(&b_bucket->waiters))
		return 0;

	tutex_buckets_lock(a_bucket, b_bucket);
	woken = claim_on(a, a_bucket, b_bucket, a_count, &claimed);
	woken += claim_on(b, b_bucket, a_bucket, b_count, &claimed);
	tutex_unlock_and_unpark(a_bucket, b_bucket, &claimed, woken, TUTEX_ANY_CPU);
	return woken;
}

/* The change is made under both locks, so no waiter can queue between it and the wakes. */
static int try_wake_op(const struct tutex_word *word, const struct tutex_word *op_word,
		       const struct tutex_wake_op_args *args)
{
	struct tutex_bucket *bucket = tutex_bucket_of(&word->key);
	struct tutex_bucket *op_bucket = tutex_bucket_of(&op_word->key);
	LIST_HEAD(claimed);
	int woken = 0;
	u64 old;
	int err;

	tutex_buckets_lock(bucket, op_bucket);
	err = tutex_word_load(op_word, &old);
	if (!err)
		err = tutex_word_cas(op_word, old, new_value(&args->operation, old));
	if (!err) {
		woken = claim_on(&word->key, bucket, op_bucket, args->count, &claimed);
		if (tutex_condition_holds(args->operation.cmp, old, args->operation.comparand))
			woken += claim_on(&op_word->key, op_bucket, bucket, args->op_count,
					  &claimed);
	}
	tutex_unlock_and_unpark(bucket, op_bucket, &claimed, woken, TUTEX_ANY_CPU);
	return err ?: woken;
}

int tutex_op_wake_op(const struct tutex_wake_op_args *args)
{
	struct tutex_word word, op_word;
	int ret;

	if (!tutex_wake_op_valid(args))
		return -EINVAL;

	ret = tutex_word_get(&word, args->word, args->flags, TUTEX_READ);
	if (ret)
		return ret;
	ret = tutex_word_get(&op_word, args->op_word, args->flags, TUTEX_WRITE);
	if (ret)
		goto put_word;

	tutex_count(TUTEX_STAT_WAKES);
	do {
		ret = try_wake_op(&word, &op_word, args);
	} while (tutex_word_retry(&op_word, TUTEX_WRITE, &ret));

	tutex_word_put(&op_word);
put_word:
	tutex_word_put(&word);
	return ret;
}
