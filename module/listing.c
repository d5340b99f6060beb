// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "listing.h"

struct tutex_listed_key *tutex_list_key(struct tutex_listing *listing, const struct tutex_key *key,
					unsigned int depth)
{
	if (listing->n_keys == TUTEX_LISTED_KEYS || depth == TUTEX_LISTED_DEPTH) {
		listing->cut = true;
		return NULL;
	}

	listing->keys[listing->n_keys] = (struct tutex_listed_key){ .key = *key, .depth = depth };
	return &listing->keys[listing->n_keys++];
}

/* A watch has no thread, and goes by the process that armed it, which may have ended. */
static void identify(struct tutex_listed_waiter *waiter, const struct tutex_sleeper *sleeper)
{
	struct task_struct *task;

	rcu_read_lock();
	task = sleeper->task ?: pid_task(sleeper->armer, PIDTYPE_TGID);
	if (task) {
		waiter->pid = task_tgid_vnr(task);
		waiter->tid = sleeper->task ? task_pid_vnr(task) : 0;
		memcpy(waiter->name, task->comm, sizeof(waiter->name) - 1);
	}
	rcu_read_unlock();
}

bool tutex_list_waiter(struct tutex_listing *listing, const struct tutex_sleeper *sleeper,
		       const struct tutex_word *word)
{
	struct tutex_listed_key *key = &listing->keys[listing->n_keys - 1];
	struct tutex_listed_waiter *waiter = listing->waiters + listing->n_waiters;

	if (listing->n_waiters == TUTEX_LISTED_WAITERS || key->listed == TUTEX_LISTED_PER_KEY)
		return false;

	*waiter = (struct tutex_listed_waiter){
		.address = (unsigned long)word->address,
		.waited = jiffies - sleeper->since,
		.in_file = word->file,
		.watch = !sleeper->task,
	};
	identify(waiter, sleeper);
	listing->n_waiters++;
	key->listed++;
	return true;
}
