// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Swap: wake one waiter and wait, in one call, so that the woken thread can have our CPU. */
#include "ops.h"

static int queue_wake_and_sleep(struct tutex_waiter *waiter, struct tutex_key wake_key,
				const struct tutex_wait_args *args)
{
	struct tutex_sleeper sleeper = TUTEX_SLEEPER_CURRENT;
	int ret;

	/* Queue first: a bad address then wakes nobody, and we know whether we will sleep. */
	waiter->sleeper = &sleeper;
	ret = tutex_table_add(waiter);
	if (ret == -EAGAIN) {
		tutex_wake_key(wake_key, 1, TUTEX_BITSET_ANY, TUTEX_ANY_CPU);
	} else if (!ret) {
		/* Our CPU is about to be idle. Using it is faster than waking another CPU. */
		tutex_wake_key(wake_key, 1, TUTEX_BITSET_ANY, TUTEX_THIS_CPU);
		ret = tutex_park(&sleeper, &args->deadline, args->flags);
	}
	ret = tutex_finish_wait(waiter, ret);

	tutex_count(TUTEX_STAT_WAITS);
	tutex_report_result(ret);
	return ret;
}

int tutex_op_swap(const struct tutex_swap_args *args, struct tutex_swap_args __user *user_args)
{
	struct tutex_waiter waiter;
	struct tutex_word wake_word;
	int ret;

	if (!tutex_swap_valid(args))
		return -EINVAL;
	if (args->restarted)
		return tutex_op_wait(&args->wait);

	ret = tutex_word_get(&wake_word, args->wake_word, args->wait.flags, TUTEX_READ);
	if (ret)
		return ret;
	ret = tutex_waiter_get(&waiter, &args->wait);
	if (ret)
		goto put_wake_word;

	tutex_count(TUTEX_STAT_SWAPS);
	ret = queue_wake_and_sleep(&waiter, wake_word.key, &args->wait);

	/* After a signal the kernel may repeat the call, which must not repeat the wake. */
	if ((ret == -ERESTARTSYS || ret == -ERESTARTNOHAND) && put_user(1, &user_args->restarted))
		ret = -EINTR;

	tutex_word_put(&waiter.word);
put_wake_word:
	tutex_word_put(&wake_word);
	return ret;
}
