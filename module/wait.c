// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Waiting: on one word, on any of several, and on one after waking another.
 * All three queue their waiters, park, and finish.
 */
#include <linux/cred.h>
#include <linux/slab.h>

#include "ops.h"
#include "quota.h"
#include "stats.h"
#include "trace.h"
#include "wake.h"

/* A wait on up to this many words keeps its waiters on the stack, and is free of quota. */
#define STACK_WAITERS 4

static int count_wait(int ret)
{
	tutex_count(TUTEX_STAT_WAITS);
	return tutex_count_result(ret);
}

/*
 * Leave the table, having stopped for the reason @err. A wake that got in
 * first overrules it, and the result is the index of the word that was woken.
 */
static int finish_wait_on(struct tutex_sleeper *sleeper, struct tutex_waiter *waiters, u32 n,
			  int err)
{
	int ret = tutex_sleeper_give_up(sleeper) ? err : sleeper->result;

	for (u32 i = 0; i < n; i++)
		tutex_table_remove(&waiters[i]);
	trace_tutex_timeout(ret);
	return count_wait(ret);
}

static int wait_on(struct tutex_waiter *waiters, u32 n, const struct tutex_deadline *deadline,
		   u32 flags)
{
	struct tutex_sleeper sleeper = TUTEX_SLEEPER_CURRENT;
	int err = 0;
	u32 i;

	for (i = 0; i < n && !err; i++) {
		waiters[i].sleeper = &sleeper;
		err = tutex_table_add(&waiters[i]);
	}
	if (!err)
		err = tutex_park(&sleeper, deadline, flags);
	return finish_wait_on(&sleeper, waiters, i, err);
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

	/* A busy lock's word has often changed by now. Finding that out needs no bucket. */
	if (tutex_word_compare(&waiter.word, args->expected) == -EAGAIN)
		ret = count_wait(-EAGAIN);
	else
		ret = wait_on(&waiter, 1, &args->deadline, args->flags);
	tutex_word_put(&waiter.word);
	return ret;
}

static int get_entry(struct tutex_waiter *waiter, const struct tutex_wait_any_args *args, u32 index)
{
	struct tutex_wait_entry __user *entries = u64_to_user_ptr(args->entries);
	struct tutex_wait_entry entry;

	if (!tutex_read_args(&entry, &entries[index], sizeof(entry)))
		return -EFAULT;
	if (!tutex_wait_entry_valid(&entry))
		return -EINVAL;

	tutex_waiter_init(waiter, entry.expected, TUTEX_BITSET_ANY, index);
	return tutex_word_get(&waiter->word, entry.word, entry.flags, TUTEX_READ);
}

static int wait_on_entries(struct tutex_waiter *waiters, const struct tutex_wait_any_args *args)
{
	int ret;
	u32 got;

	for (got = 0; got < args->n; got++) {
		ret = get_entry(&waiters[got], args, got);
		if (ret)
			goto put_words;
	}
	ret = wait_on(waiters, args->n, &args->deadline, args->flags);
put_words:
	while (got--)
		tutex_word_put(&waiters[got].word);
	return ret;
}

int tutex_op_wait_any(const struct tutex_wait_any_args *args)
{
	struct tutex_waiter few[STACK_WAITERS], *many;
	kuid_t user = current_uid();
	int ret;

	if (!tutex_wait_any_valid(args))
		return -EINVAL;
	if (args->n <= STACK_WAITERS)
		return wait_on_entries(few, args);

	ret = tutex_quota_charge(user, args->n);
	if (ret)
		return ret;

	many = kvmalloc_array(args->n, sizeof(*many), GFP_KERNEL_ACCOUNT);
	ret = many ? wait_on_entries(many, args) : -ENOMEM;
	kvfree(many);
	tutex_quota_refund(user, args->n);
	return ret;
}

static int swap_with(struct tutex_waiter *waiter, const struct tutex_key *wake_key,
		     const struct tutex_wait_args *args)
{
	struct tutex_sleeper sleeper = TUTEX_SLEEPER_CURRENT;
	int err;

	/* Queue first: a bad address then wakes nobody, and we know whether we will sleep. */
	waiter->sleeper = &sleeper;
	err = tutex_table_add(waiter);
	if (err == -EAGAIN) {
		tutex_wake_key(wake_key, 1, TUTEX_BITSET_ANY, TUTEX_ANY_CPU);
	} else if (!err) {
		/* Our CPU is about to fall idle. Using it saves rousing another. */
		tutex_wake_key(wake_key, 1, TUTEX_BITSET_ANY, TUTEX_THIS_CPU);
		err = tutex_park(&sleeper, &args->deadline, args->flags);
	}
	return finish_wait_on(&sleeper, waiter, 1, err);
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
	ret = swap_with(&waiter, &wake_word.key, &args->wait);

	/* After a signal the kernel may repeat the call, which must not repeat the wake. */
	if ((ret == -ERESTARTSYS || ret == -ERESTARTNOHAND) && put_user(1, &user_args->restarted))
		ret = -EINTR;

	tutex_word_put(&waiter.word);
put_wake_word:
	tutex_word_put(&wake_word);
	return ret;
}
