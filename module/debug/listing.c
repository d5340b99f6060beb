// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "debug.h"
#include "listing.h"

/* Add a key, at @depth in a treap. NULL if there is no room. */
static struct tutex_listed_key *add_key(struct tutex_listing *listing, const struct tutex_key *key,
					unsigned int depth)
{
	if (listing->n_keys == TUTEX_LISTED_KEYS || depth == TUTEX_LISTED_DEPTH) {
		listing->truncated = true;
		return NULL;
	}

	listing->keys[listing->n_keys] = (struct tutex_listed_key){ .key = *key, .depth = depth };
	return &listing->keys[listing->n_keys++];
}

/* A watch has no thread, so show the process that armed it, which may have ended. */
static void identify(struct tutex_listed_waiter *waiter, const struct tutex_sleeper *sleeper)
{
	struct task_struct *task;

	rcu_read_lock();
	task = sleeper->task ?: pid_task(sleeper->owner, PIDTYPE_TGID);
	if (task) {
		waiter->pid = task_tgid_vnr(task);
		waiter->tid = sleeper->task ? task_pid_vnr(task) : 0;
		memcpy(waiter->name, task->comm, sizeof(waiter->name) - 1);
	}
	rcu_read_unlock();
}

/* Add a waiter to the last key. False if there is no room. */
static bool add_waiter(struct tutex_listing *listing, const struct tutex_sleeper *sleeper,
		       const struct tutex_word *word)
{
	struct tutex_listed_key *key = &listing->keys[listing->n_keys - 1];
	struct tutex_listed_waiter *waiter = listing->waiters + listing->n_waiters;

	if (listing->n_waiters == TUTEX_LISTED_WAITERS || key->listed == TUTEX_LISTED_PER_KEY)
		return false;

	*waiter = (struct tutex_listed_waiter){
		.address = (unsigned long)word->address,
		.waited = jiffies - sleeper->since,
		.in_file = word->file || (word->key.space & TUTEX_NUMBERED_FILE),
		.watch = !sleeper->task,
	};
	identify(waiter, sleeper);
	listing->n_waiters++;
	key->listed++;
	return true;
}

/* False if the queue is longer. Bookmarks and waiters that gave up count towards the limit. */
static bool add_queue(struct tutex_listing *listing, struct tutex_waiter *first)
{
	struct tutex_waiter *waiter = first;

	for (int i = 0; i < TUTEX_LISTED_PER_KEY; i++) {
		if (waiter->sleeper && tutex_sleeper_waiting(waiter->sleeper) &&
		    !add_waiter(listing, waiter->sleeper, &waiter->word))
			break;
		waiter = list_next_entry(waiter, queue);
		if (waiter == first)
			return true;
	}
	return false;
}

void tutex_list_bucket(struct tutex_bucket *bucket, struct tutex_listing *listing)
{
	struct tutex_listed_key *key;
	struct tutex_waiter *first;

	spin_lock(&bucket->lock);
	hlist_for_each_entry(first, &bucket->chain, chain) {
		key = add_key(listing, &first->word.key, 0);
		if (!key)
			break;
		key->uncounted = !add_queue(listing, first);
	}
	spin_unlock(&bucket->lock);

	/* A walk can count a queue of any length, because it pauses. */
	for (key = listing->keys; key < listing->keys + listing->n_keys; key++) {
		key->waiters = key->listed;
		if (key->uncounted)
			key->waiters = max(key->listed, tutex_table_waiters_on(&key->key));
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): add_key() limits the depth */
static void add_tree(struct tutex_listing *listing, struct tutex_treap_node *first,
		     const char *side, unsigned int depth)
{
	struct tutex_listed_key *key = first ? add_key(listing, &first->key, depth) : NULL;

	if (!key)
		return;

	key->side = side;
	key->priority = first->priority;
	key->waiters = first->length;
	for (struct tutex_treap_node *node = first; key->listed < key->waiters; node = node->next) {
		struct tutex_sema_waiter *waiter = container_of(node, typeof(*waiter), node);

		if (!add_waiter(listing, &waiter->sleeper, waiter->word))
			break;
	}

	add_tree(listing, first->left, "left", depth + 1);
	add_tree(listing, first->right, "right", depth + 1);
}

void tutex_list_root(struct tutex_sema_root *root, struct tutex_listing *listing)
{
	spin_lock(&root->lock);
	add_tree(listing, root->treap.top, "top", 0);
	spin_unlock(&root->lock);
}
