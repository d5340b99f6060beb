// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A watch is a wait in two steps: arming queues the waiter, and poll() sleeps.
 * Each open file of the device has one.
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

#include "ops.h"
#include "quota.h"

struct tutex_watch {
	wait_queue_head_t pollers;
	struct tutex_sleeper sleeper;

	struct mutex lock; /* guards the fields below, so one arm or disarm runs at a time */
	bool armed;
	struct tutex_waiter waiter;
	kuid_t charged_user;
};

static void unpark_pollers(struct tutex_sleeper *sleeper)
{
	wait_queue_head_t *pollers = &container_of(sleeper, struct tutex_watch, sleeper)->pollers;

	spin_lock_irq(&pollers->lock);
	atomic_set_release(&sleeper->state, TUTEX_WOKEN);
	wake_up_locked_poll(pollers, EPOLLIN | EPOLLRDNORM);
	spin_unlock_irq(&pollers->lock);
}

int tutex_file_open(struct inode *inode, struct file *file)
{
	struct tutex_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);

	if (!watch)
		return -ENOMEM;

	init_waitqueue_head(&watch->pollers);
	mutex_init(&watch->lock);
	watch->sleeper.unpark = unpark_pollers;
	file->private_data = watch;
	return nonseekable_open(inode, file);
}

/* True if a wake had come. */
static bool stop_waiting(struct tutex_watch *watch)
{
	bool woken = atomic_cmpxchg(&watch->sleeper.state, TUTEX_WAITING, TUTEX_GAVE_UP) !=
		     TUTEX_WAITING;

	if (woken) {
		wait_event(watch->pollers, tutex_sleeper_woken(&watch->sleeper));

		/* The watch may be freed next, so wait until unpark_pollers() has unlocked. */
		spin_lock_irq(&watch->pollers.lock);
		spin_unlock_irq(&watch->pollers.lock);
	}
	tutex_table_remove(&watch->waiter);
	tutex_word_put(&watch->waiter.word);
	put_pid(watch->sleeper.owner);
	atomic_set(&watch->sleeper.state, TUTEX_GAVE_UP);
	return woken;
}

static bool disarm(struct tutex_watch *watch)
{
	if (!watch->armed)
		return false;

	watch->armed = false;
	tutex_quota_refund(watch->charged_user, 1);
	return stop_waiting(watch);
}

/* Replace any earlier wait by @waiter's. This takes over the reference in its word. */
static int arm(struct tutex_watch *watch, struct tutex_waiter *waiter)
{
	int err;

	/* An armed watch keeps its charge, so a user at the limit can still re-arm. */
	if (watch->armed) {
		stop_waiting(watch);
	} else {
		watch->charged_user = current_uid();
		err = tutex_quota_charge(watch->charged_user, 1);
		if (err) {
			tutex_word_put(&waiter->word);
			return err;
		}
		watch->armed = true;
	}

	watch->waiter = *waiter;
	watch->waiter.sleeper = &watch->sleeper;
	tutex_word_keep(&watch->waiter.word);
	watch->sleeper.owner = get_pid(task_tgid(current));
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

	/* A watch has no deadline: poll() has its own. */
	if (!tutex_wait_valid(args) || (args->flags & TUTEX_DEADLINE_FLAGS))
		return -EINVAL;

	err = tutex_waiter_get(&waiter, args);
	if (err)
		return err;

	/* Check the address first, so that a bad one does not cancel the earlier wait. */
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

/* 1 if the watch had been woken, else 0. */
int tutex_watch_disarm(struct tutex_watch *watch)
{
	int ret = mutex_lock_killable(&watch->lock);

	if (ret)
		return ret;

	ret = disarm(watch);
	mutex_unlock(&watch->lock);
	return ret;
}

int tutex_file_release(struct inode *inode, struct file *file)
{
	struct tutex_watch *watch = file->private_data;

	disarm(watch);
	mutex_destroy(&watch->lock);
	kfree(watch);
	return 0;
}

__poll_t tutex_file_poll(struct file *file, poll_table *table)
{
	struct tutex_watch *watch = file->private_data;

	poll_wait(file, &watch->pollers, table);
	return tutex_sleeper_woken(&watch->sleeper) ? EPOLLIN | EPOLLRDNORM : 0;
}
