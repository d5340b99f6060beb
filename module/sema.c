// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Acquire and release. sema.h describes the table, and table.h the barriers (A) and (B). */
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "calls.h"
#include "hooks.h"
#include "sema.h"

/* What a release gives to the waiter that it wakes. */
enum grant {
	WAKEUP_ONLY,
	TICKET
};

struct tutex_sema_table tutex_sema_table;

void tutex_sema_init(void)
{
	tutex_sema_table.seed = get_random_u64();
	get_random_bytes(&tutex_sema_table.secret, sizeof(tutex_sema_table.secret));
	for (int i = 0; i < TUTEX_SEMA_ROOTS; i++)
		spin_lock_init(&tutex_sema_table.roots[i].lock);
}

/* Take one unit, or return -EAGAIN if the word is 0. */
static int take_unit(const struct tutex_word *word)
{
	u64 units;
	int err = tutex_word_load(word, &units);

	/* Store even a zero back, so that a read-only word fails now and not after a sleep. */
	if (!err)
		err = tutex_word_cas(word, units, units ? units - 1 : 0);
	return err ?: (units ? 0 : -EAGAIN);
}

static int add_unit(const struct tutex_word *word)
{
	u64 units;
	int err = tutex_word_load(word, &units);

	if (err)
		return err;
	return units < TUTEX_SEMA_MAX ? tutex_word_cas(word, units, units + 1) : -EOVERFLOW;
}

static void enqueue(struct tutex_sema_root *root, struct tutex_sema_waiter *waiter, bool lifo)
{
	const struct tutex_key *key = &waiter->node.key;

	/* Users can see priorities, so derive them from a keyed hash that reveals no address. */
	tutex_treap_push(&root->treap, &waiter->node, lifo,
			 siphash_2u64(key->space, key->offset, &tutex_sema_table.secret));
	tutex_report(lifo ? TUTEX_SEMA_QUEUED_FIRST : TUTEX_SEMA_QUEUED_LAST, &waiter->sleeper,
		     waiter->word);
}

static void dequeue(struct tutex_sema_root *root, struct tutex_sema_waiter *waiter)
{
	lockdep_assert_held(&root->lock);
	tutex_treap_remove(&root->treap, &waiter->node);
	atomic_dec(&root->nwait);
}

/* Release */

/* With @root locked: take @waiter out, unlock, and wake it. */
static void grant_and_unlock(struct tutex_sema_root *root, struct tutex_sema_waiter *waiter,
			     enum grant grant) __releases(&root->lock)
{
	struct tutex_sleeper *sleeper = &waiter->sleeper;
	struct task_struct *receiver = grant == TICKET ? get_task_struct(sleeper->task) : NULL;

	/* A waiter leaves the treap before it gives up, so the claim cannot fail. */
	dequeue(root, waiter);
	tutex_sleeper_claim(sleeper, grant);
	tutex_report(receiver ? TUTEX_SEMA_TICKET_GIVEN : TUTEX_SEMA_WOKEN, sleeper, waiter->word);

	tutex_preempt_disable();
	spin_unlock(&root->lock);
	tutex_unpark(sleeper, receiver ? TUTEX_THIS_CPU : TUTEX_ANY_CPU);
	tutex_preempt_enable();

	/* Nobody else can use a ticket's unit, so give its receiver our CPU. */
	if (receiver) {
		yield_to(receiver, true);
		put_task_struct(receiver);
	}
}

/* False if nobody waits. */
static bool wake_first(const struct tutex_key *key, enum grant grant)
{
	struct tutex_sema_root *root = tutex_sema_root_of(key);
	struct tutex_treap_node *node;

	smp_mb(); /* (B): the store that added the unit comes before this load */
	if (!atomic_read(&root->nwait))
		return false;

	spin_lock(&root->lock);
	node = tutex_treap_first(&root->treap, key);
	if (!node) {
		spin_unlock(&root->lock);
		return false;
	}
	grant_and_unlock(root, container_of(node, struct tutex_sema_waiter, node), grant);
	return true;
}

static int release(const struct tutex_word *word, u32 flags)
{
	int err;

	if ((flags & TUTEX_HANDOFF) && wake_first(&word->key, TICKET))
		return 1;

	/* TUTEX_POSTED means that the caller has added the unit itself. */
	if (!(flags & TUTEX_POSTED)) {
		do {
			err = add_unit(word);
		} while (tutex_word_retry(word, TUTEX_WRITE, &err));
		if (err)
			return err;
	}

	/* Whoever takes that unit may free the word, so from here on only its key is used. */
	return wake_first(&word->key, WAKEUP_ONLY);
}

int tutex_op_release(const struct tutex_word_args *args)
{
	struct tutex_word word;
	int ret;

	if (!tutex_release_valid(args))
		return -EINVAL;

	ret = tutex_word_get(&word, args->word, args->flags, TUTEX_WRITE);
	if (ret)
		return ret;

	tutex_count(TUTEX_STAT_SEMA_RELEASES);
	ret = release(&word, args->flags);
	tutex_word_put(&word);
	return ret;
}

/* Acquire */

/* 0 with a unit, or -EAGAIN with @waiter queued. */
static int take_or_queue(struct tutex_sema_waiter *waiter, bool lifo)
{
	struct tutex_sema_root *root = tutex_sema_root_of(&waiter->node.key);
	int err = take_unit(waiter->word);

	if (err != -EAGAIN)
		return err;

	/*
	 * Our count must come before the next load of the word. The barrier is
	 * redundant while take_unit() confirms even a zero by a compare-and-swap.
	 */
	atomic_inc(&root->nwait);
	smp_mb__after_atomic(); /* (A) */
	tutex_race_point(TUTEX_RACE_COUNTED);

	/* If a release did not see our count, then this second attempt sees its unit. */
	spin_lock(&root->lock);
	err = take_unit(waiter->word);
	if (err == -EAGAIN)
		enqueue(root, waiter, lifo);
	else
		atomic_dec(&root->nwait);
	spin_unlock(&root->lock);
	return err;
}

/* 0 if a release woke @waiter, even at the last moment. Either way it is no longer queued. */
static int wait_for_grant(struct tutex_sema_waiter *waiter, const struct tutex_acquire_args *args)
{
	int err = tutex_park(&waiter->sleeper, &args->deadline, args->flags);

	if (err) {
		struct tutex_sema_root *root = tutex_sema_root_of(&waiter->node.key);

		spin_lock(&root->lock);
		if (tutex_treap_queued(&waiter->node)) {
			tutex_report(TUTEX_SEMA_LEFT, &waiter->sleeper, waiter->word);
			dequeue(root, waiter);
		}
		spin_unlock(&root->lock);
	}
	return tutex_sleeper_give_up(&waiter->sleeper) ? err : 0;
}

/*
 * A thread that is being killed must give its ticket or wakeup to the next
 * waiter. tutex_word_retry() does not retry for such a thread, so do it here.
 */
static void pass_on_wakeup(const struct tutex_word *word, enum grant grant)
{
	for (int attempt = 0; attempt < 64; attempt++)
		if (release(word, grant == TICKET ? TUTEX_HANDOFF : TUTEX_POSTED) != -EINTR)
			break;
}

static int acquire(const struct tutex_word *word, const struct tutex_acquire_args *args)
{
	struct tutex_sema_waiter waiter = {
		.node.key = word->key,
		.sleeper = TUTEX_SLEEPER_CURRENT,
		.word = word,
	};
	bool was_woken = false;
	int err;

	for (;;) {
		/* A waiter that was woken, and then lost the unit, goes back to the front. */
		do {
			err = take_or_queue(&waiter, was_woken || (args->flags & TUTEX_LIFO));
		} while (tutex_word_retry(word, TUTEX_WRITE, &err));

		/* We were woken but cannot access the word. Perhaps the next waiter can. */
		if (was_woken && err && err != -EAGAIN)
			wake_first(&word->key, WAKEUP_ONLY);
		if (err != -EAGAIN)
			return err;

		err = wait_for_grant(&waiter, args);
		if (err)
			return err;

		if (fatal_signal_pending(current)) {
			pass_on_wakeup(word, waiter.sleeper.result);
			return -EINTR;
		}
		if (waiter.sleeper.result == TICKET) {
			tutex_report(TUTEX_SEMA_TICKET_USED, &waiter.sleeper, word);
			return 0;
		}
		was_woken = true;
		atomic_set(&waiter.sleeper.state, TUTEX_WAITING);
	}
}

int tutex_op_acquire(const struct tutex_acquire_args *args)
{
	struct tutex_word word;
	int err;

	if (!tutex_acquire_valid(args))
		return -EINVAL;

	err = tutex_word_get(&word, args->word, args->flags, TUTEX_WRITE);
	if (err)
		return err;

	tutex_count(TUTEX_STAT_SEMA_ACQUIRES);
	err = acquire(&word, args);
	tutex_report_result(err);
	tutex_word_put(&word);
	return err;
}
