// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The counters, and the ioctls that count waiters. */
#include <linux/sizes.h>

#include "debug.h"
#include "hooks.h"
#include "sema.h"
#include "table.h"

/* Each CPU has its own, so counting is one plain add and shares no cache line. */
DEFINE_PER_CPU(struct tutex_stats, tutex_cpu_stats);

u64 tutex_table_waiters(void)
{
	u64 waiters = 0;

	for (size_t i = 0; i < BIT(tutex_table.bits); i++) {
		waiters += atomic_read(&tutex_table.buckets[i].waiters);
		if (i % SZ_4K == 0)
			cond_resched();
	}
	return waiters;
}

u64 tutex_sema_waiters(void)
{
	u64 waiters = 0;

	for (int i = 0; i < TUTEX_SEMA_ROOTS; i++)
		waiters += atomic_read(&tutex_sema_table.roots[i].nwait);
	return waiters;
}

unsigned int tutex_table_waiters_on(const struct tutex_key *key)
{
	struct tutex_bucket *bucket = tutex_bucket_of(key);
	struct tutex_walk walk;
	unsigned int waiters = 0;

	spin_lock(&bucket->lock);
	tutex_walk_begin(&walk, key, bucket, bucket);
	while (tutex_walk_next(&walk))
		waiters++;
	spin_unlock(&bucket->lock);
	return waiters;
}

static unsigned int sema_waiters_on(const struct tutex_key *key)
{
	struct tutex_sema_root *root = tutex_sema_root_of(key);
	struct tutex_treap_node *first;
	unsigned int waiters;

	spin_lock(&root->lock);
	first = tutex_treap_first(&root->treap, key);
	waiters = first ? first->length : 0;
	spin_unlock(&root->lock);
	return waiters;
}

int tutex_op_stats(struct tutex_stats __user *user_stats)
{
	struct tutex_stats stats = {};
	int cpu;

	static_assert(ARRAY_SIZE(stats.value) >= TUTEX_STAT_COUNT);
	for_each_possible_cpu(cpu)
		for (int i = 0; i < TUTEX_STAT_COUNT; i++)
			stats.value[i] += READ_ONCE(per_cpu_ptr(&tutex_cpu_stats, cpu)->value[i]);
	stats.value[TUTEX_STAT_WAITERS] = tutex_table_waiters();
	stats.value[TUTEX_STAT_SEMA_WAITERS] = tutex_sema_waiters();

	return copy_to_user(user_stats, &stats, sizeof(stats)) ? -EFAULT : 0;
}

int tutex_op_waiters(const struct tutex_word_args *args)
{
	struct tutex_word word;
	int ret;

	if (!tutex_waiters_valid(args))
		return -EINVAL;

	ret = tutex_word_get(&word, args->word, args->flags, TUTEX_READ);
	if (ret)
		return ret;

	if (args->flags & TUTEX_SEMAPHORE)
		ret = sema_waiters_on(&word.key);
	else
		ret = tutex_table_waiters_on(&word.key);
	tutex_word_put(&word);
	return ret;
}
