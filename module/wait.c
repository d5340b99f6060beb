// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Waiting on a word: join its queue if it holds the expected value, sleep, and leave. */
#include "calls.h"
#include "hooks.h"

/* Fill in all of @waiter but its sleeper. On success, tutex_word_put() must follow. */
int tutex_waiter_get(struct tutex_waiter *waiter, const struct tutex_wait_args *args)
{
	waiter->expected = args->expected;
	waiter->bitset = args->bitset;
	waiter->index = 0;
	waiter->bucket = NULL;
	return tutex_word_get(&waiter->word, args->word, args->flags, TUTEX_READ);
}

/* End a wait that stopped because of @err, and return its result. An earlier wake beats @err. */
int tutex_finish_wait(struct tutex_waiter *waiter, int err)
{
	int ret = tutex_sleeper_give_up(waiter->sleeper) ? err : waiter->sleeper->result;

	tutex_table_remove(waiter);
	return ret;
}

static int queue_and_sleep(struct tutex_waiter *waiter, const struct tutex_wait_args *args)
{
	struct tutex_sleeper sleeper = TUTEX_SLEEPER_CURRENT;
	int err;

	waiter->sleeper = &sleeper;
	err = tutex_table_add(waiter);
	if (!err)
		err = tutex_park(&sleeper, &args->deadline, args->flags);
	return tutex_finish_wait(waiter, err);
}

int tutex_op_wait(const struct tutex_wait_args *args)
{
	struct tutex_waiter waiter;
	int ret;

	if (!tutex_wait_valid(args))
		return -EINVAL;

	ret = tutex_waiter_get(&waiter, args);
	if (ret)
		return ret;

	/* The word has often changed already. Finding that out here saves locking the bucket. */
	ret = tutex_word_compare(&waiter.word, args->expected);
	if (ret != -EAGAIN)
		ret = queue_and_sleep(&waiter, args);
	tutex_word_put(&waiter.word);

	tutex_count(TUTEX_STAT_WAITS);
	tutex_report_result(ret);
	return ret;
}
