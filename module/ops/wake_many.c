// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Waking a batch of words with one system call and one barrier. */
#include <linux/slab.h>
#include <linux/string.h>

#include "ops.h"

static int wake_batch(const u64 *addresses, u32 n, u32 flags, int count)
{
	struct tutex_word word;
	int woken = 0;

	/* Check them all first, so that a bad address wakes nobody. */
	for (u32 i = 0; i < n; i++) {
		int err = tutex_word_get(&word, addresses[i], flags, TUTEX_READ);

		if (err)
			return err;
		tutex_word_put(&word);
	}

	smp_mb(); /* (B) in table.h, once for all the words that have no waiter */
	for (u32 i = 0; i < n; i++) {
		/* Skip a word that was unmapped since the check. */
		if (tutex_word_get(&word, addresses[i], flags, TUTEX_READ))
			continue;

		if (atomic_read(&tutex_bucket_of(&word.key)->waiters)) {
			woken += tutex_wake_key(word.key, count, TUTEX_BITSET_ANY, TUTEX_ANY_CPU);
			cond_resched();
		} else {
			tutex_count(TUTEX_STAT_WAKES);
		}
		tutex_word_put(&word);
	}
	return woken;
}

int tutex_op_wake_many(const struct tutex_wake_many_args *args)
{
	u64 *addresses;
	int ret;

	if (!tutex_wake_many_valid(args))
		return -EINVAL;
	if (args->n > TUTEX_WAKE_MANY_MAX)
		return -E2BIG;

	addresses = memdup_user(u64_to_user_ptr(args->words), args->n * sizeof(*addresses));
	if (IS_ERR(addresses))
		return PTR_ERR(addresses);

	ret = wake_batch(addresses, args->n, args->flags, args->count);
	kfree(addresses);
	return ret;
}
