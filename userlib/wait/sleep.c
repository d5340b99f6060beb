// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Waiting for a word to change: threads sleep in the kernel, and fibers park in the table. */
#include <errno.h>

#include "../backend/backend.h"
#include "../backend/deadline.h"
#include "parking.h"
#include "../backend/sema_table.h"
#include "sleep.h"
#include "sleepers.h"

int tutex_sleep_on(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
		   unsigned int flags)
{
	int err;

	if (tutex_running_fiber())
		return tutex_fiber_poll(word, expected, deadline, flags);

	do {
		err = tutex_wait(word, expected, deadline, flags);
	} while (err == -EINTR);
	return woken_or_timed_out(err);
}

void tutex_wake_sleepers(const uint32_t *word, int count, unsigned int flags)
{
	if (flags & TUTEX_OTHER_BACKEND) {
		struct tutex_wake_args args = {
			.word = (uintptr_t)word,
			.count = count,
			.bitset = TUTEX_BITSET_ANY,
			.flags = TUTEX_SHARED,
		};

		tutex_call_other_backend(TUTEX_IOC_WAKE, &args);
	}
	tutex_wake(word, count, flags);
}

bool tutex_threads_may_sleep_on(const uint32_t *word, unsigned int flags)
{
	return !fibers_may_wait(flags) ||
	       __atomic_load_n(&tutex_table_root((uintptr_t)word)->in_kernel, __ATOMIC_SEQ_CST);
}

int tutex_sleep_or_park(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
			unsigned int flags)
{
	int err;

	if (tutex_running_fiber() && fibers_may_wait(flags)) {
		struct tutex_acquire_args args = tutex_acquire_args_of(word, deadline, flags);

		return tutex_table_wait(&args, expected);
	}

	count_in_kernel(word, 1);
	err = tutex_sleep_on(word, expected, deadline, flags);
	count_in_kernel(word, -1);
	return err;
}

void tutex_unpark_fibers(const uint32_t *word, int count, unsigned int flags)
{
	if (fibers_may_wait(flags))
		tutex_table_wake((uintptr_t)word, count);
}
