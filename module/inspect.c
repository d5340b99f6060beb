// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The ioctls that only look: totals for the machine, and queues that the caller could join. */
#include "compat.h"
#include "ops.h"
#include "quota.h"
#include "sema.h"
#include "stats.h"
#include "table.h"

int tutex_op_info(struct tutex_info __user *user_info)
{
	const struct tutex_info info = {
		.abi_version = TUTEX_ABI_VERSION,
		.features = TUTEX_WF_CURRENT_CPU ? TUTEX_FEATURE_CPU_HANDOVER : 0,
		.buckets = BIT(tutex_table.bits),
		.user_waiters_max = READ_ONCE(tutex_user_waiters_max),
	};

	return copy_to_user(user_info, &info, sizeof(info)) ? -EFAULT : 0;
}

int tutex_op_stats(struct tutex_stats __user *user_stats)
{
	struct tutex_stats stats = {};

	static_assert(ARRAY_SIZE(stats.value) >= TUTEX_STAT_COUNT);
	tutex_stats_sum(&stats);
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
		ret = tutex_sema_waiters_on(&word.key);
	else
		ret = tutex_table_waiters_on(&word.key);
	tutex_word_put(&word);
	return ret;
}
