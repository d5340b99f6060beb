// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A watch is a wait cut in two: arming queues the waiter, and poll() sleeps.
 *
 * Linux once had FUTEX_FD, and removed it as racy: it queued without looking
 * at the word, so a wake just before it was lost. Arming goes through the same
 * compare-and-queue as any wait, and a wake stays readable until the next arm.
 */
#include <linux/cred.h>
#include <linux/mutex.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "quota.h"
#include "stats.h"
#include "table.h"
#include "watch.h"

struct tutex_watch {
	wait_queue_head_t pollers;
	struct tutex_sleeper sleeper;

	struct mutex lock; /* guards the fields below, so one arm or disarm runs at a time */
	bool armed;
	struct tutex_waiter waiter;
	kuid_t payer;
};

struct tutex_watch *tutex_watch_alloc(void)
{
	struct tutex_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);

	if (watch) {
		init_waitqueue_head(&watch->pollers);
		mutex_init(&watch->lock);
		watch->sleeper.pollers = &watch->pollers;
	}
	return watch;
}

/* True if a wake had come. */
static bool stop_waiting(struct tutex_watch *watch)
{
	bool woken = !tutex_sleeper_give_up(&watch->sleeper);

	tutex_table_remove(&watch->waiter);
	tutex_word_put(&watch->waiter.word);
	put_pid(watch->sleeper.armer);
	atomic_set(&watch->sleeper.state, TUTEX_GAVE_UP);
	return woken;
}

static bool disarm(struct tutex_watch *watch)
{
	if (!watch->armed)
		return false;

	watch->armed = false;
	tutex_quota_refund(watch->payer, 1);
	return stop_waiting(watch);
}

/* Wait as @waiter says, in place of any earlier wait. Its word is ours to put. */
static int arm(struct tutex_watch *watch, struct tutex_waiter *waiter)
{
	int err;

	/* An armed watch keeps its charge, so a user at the limit can still re-arm. */
	if (watch->armed) {
		stop_waiting(watch);
	} else {
		watch->payer = current_uid();
		err = tutex_quota_charge(watch->payer, 1);
		if (err) {
			tutex_word_put(&waiter->word);
			return err;
		}
		watch->armed = true;
	}

	watch->waiter = *waiter;
	watch->waiter.sleeper = &watch->sleeper;
	tutex_word_keep(&watch->waiter.word);
	watch->sleeper.armer = get_pid(task_tgid(current));
	watch->sleeper.since = jiffies;
	atomic_set(&watch->sleeper.state, TUTEX_WAITING);
	tutex_count(TUTEX_STAT_WATCHES);

	err = tutex_table_add(&watch->waiter);
	if (err)
		disarm(watch);
	return err;
}

int tutex_watch_arm(struct tutex_watch *watch, const struct tutex_wait_args *args)
{
	struct tutex_waiter waiter = {};
	int err;

	/* The deadline is poll()'s business. */
	if (!tutex_wait_valid(args) || (args->flags & TUTEX_DEADLINE_FLAGS))
		return -EINVAL;

	err = tutex_waiter_get(&waiter, args);
	if (err)
		return err;

	/* Find out about a bad address while the earlier wait still stands. */
	if (fault_in_readable(waiter.word.address, waiter.word.bytes))
		err = -EFAULT;
	else
		err = mutex_lock_killable(&watch->lock);
	if (err) {
		tutex_word_put(&waiter.word);
		return err;
	}

	err = arm(watch, &waiter);
	mutex_unlock(&watch->lock);
	return err;
}

int tutex_watch_disarm(struct tutex_watch *watch)
{
	int ret = mutex_lock_killable(&watch->lock);

	if (ret)
		return ret;

	ret = disarm(watch);
	mutex_unlock(&watch->lock);
	return ret;
}

void tutex_watch_free(struct tutex_watch *watch)
{
	disarm(watch);
	mutex_destroy(&watch->lock);
	kfree(watch);
}

__poll_t tutex_watch_poll(struct tutex_watch *watch, struct file *file, poll_table *table)
{
	poll_wait(file, &watch->pollers, table);
	return tutex_sleeper_woken(&watch->sleeper) ? EPOLLIN | EPOLLRDNORM : 0;
}
