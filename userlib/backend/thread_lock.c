// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>

#include "backend.h"
#include "thread_lock.h"

void tutex_thread_lock_slow(tutex_thread_lock_t *lock)
{
	bool before = tutex_must_block_thread;

	tutex_must_block_thread = true;
	tutex_hybrid_lock_slow(lock, NULL, 0);
	tutex_must_block_thread = before;
}

int tutex_thread_wait(const uint32_t *word, uint32_t expected,
		      const struct tutex_acquire_args *args)
{
	struct tutex_wait_args wait = {
		.word = (uintptr_t)word,
		.expected = expected,
		.deadline = args->deadline,
		.bitset = TUTEX_BITSET_ANY,
		.flags = args->flags & ~TUTEX_LIFO,
	};
	int err = tutex_call(TUTEX_IOC_WAIT, &wait);

	return err == -EAGAIN ? 0 : err;
}

void tutex_thread_wake(const uint32_t *word)
{
	tutex_call(TUTEX_IOC_WAKE_ONE, (void *)word);
}
