// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The module knows only words. An owner is read from the memory around one, in the process. */
#include <sys/uio.h>

#include "top.h"

/* A mutex's waiters sleep on its semaphore, and those of the other locks on their first word. */
static pid_t recorded_owner(const struct key *key, const struct waiter *waiter)
{
	uintptr_t mutex = waiter->address -
			  (key->slot->is_root ? offsetof(tutex_mutex_t, half.sema) : 0);
	pthread_mutex_t copy[1];
	struct iovec here = { copy, sizeof(copy) }, there = { (void *)mutex, sizeof(copy) };

	if (process_vm_readv(waiter->tid, &here, 1, &there, 1, 0) != sizeof(copy))
		return 0;
	return posix_mutex_owner(copy);
}

/* Other data can look like a mutex, so believe only an id that is a live thread of that process. */
static void find_owner(struct key *key, const struct waiter *waiter)
{
	pid_t owner = recorded_owner(key, waiter);
	thread_list_t threads = owner ? threads_of_process(waiter->pid) : (thread_list_t){ 0 };

	for_each(thread, threads)
		if (thread.inner_tid == owner && !thread.exited)
			key->owner = thread;
	free(threads.at);
}

void find_owners(struct snapshot *snapshot)
{
	for_each(key, snapshot->keys)
		if (key->waiters.count && key->waiters.at[0].tid)
			find_owner(key, &key->waiters.at[0]);
}
