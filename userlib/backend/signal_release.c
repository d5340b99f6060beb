// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Releasing a semaphore in a signal handler. The handler may have interrupted its
 * own thread while that holds a lock that a release needs. Waiting for the lock
 * would deadlock. So the handler only adds the unit, and notes the word's root.
 * The thread does the waking after its last unlock.
 */
#include <errno.h>

#include "globals.h"
#include "process.h"

#define order_with_handlers() __atomic_signal_fence(__ATOMIC_SEQ_CST)

int tutex_table_release_or_defer(const struct tutex_word_args *args)
{
	struct tutex_thread_state *thread = tutex_thread_state_no_switch();
	size_t root;

	if (!thread->locks_held || (args->flags & TUTEX_SHARED))
		return tutex_table_release(args);

	/* A handoff becomes a plain release. */
	if (!(args->flags & TUTEX_POSTED) && !tutex_add_unit(args->word))
		return -EOVERFLOW;

	root = tutex_table_root(args->word) - tutex_process()->roots;
	__atomic_fetch_or(&thread->deferred_roots[root / 32], 1U << root % 32, __ATOMIC_RELAXED);
	thread->has_deferred = true;
	return 0;
}

#ifndef TUTEX_INSTRUMENTED

/* The lowest word above @word that has waiters in @root, or 0. */
static __u64 next_word(struct tutex_sema_root *root, __u64 word)
{
	__u64 next = 0;

	tutex_thread_lock(&root->lock);
	for (const struct tutex_treap_node *node = root->treap.top; node;) {
		if (node->key.offset > word)
			next = node->key.offset;
		node = node->key.offset > word ? node->left : node->right;
	}
	tutex_thread_unlock(&root->lock);
	return next;
}

/* Wake every waiter of those roots. One that finds no unit queues again. */
static __attribute__((cold, noinline)) void wake_deferred(struct tutex_thread_state *thread)
{
	thread->has_deferred = false;
	order_with_handlers();
	for (size_t i = 0; i < TUTEX_SEMA_ROOTS; i += 32) {
		uint32_t roots = __atomic_exchange_n(&thread->deferred_roots[i / 32], 0,
						     __ATOMIC_RELAXED);

		for (; roots; roots &= roots - 1) {
			struct tutex_sema_root *root =
				&tutex_process()->roots[i + __builtin_ctz(roots)];

			for (__u64 word = 0; (word = next_word(root, word));)
				tutex_table_wake(word, TUTEX_WAKE_ALL);
		}
	}
}

void tutex_defer_releases(void)
{
	tutex_thread_state_no_switch()->locks_held++;
	order_with_handlers();
}

void tutex_resume_releases(void)
{
	struct tutex_thread_state *thread = tutex_thread_state_no_switch();

	order_with_handlers();
	thread->locks_held--;
	order_with_handlers();
	if (tutex_unlikely(thread->has_deferred) && !thread->locks_held)
		wake_deferred(thread);
}

#endif
