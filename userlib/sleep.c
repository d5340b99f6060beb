// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>

#include "backend.h"
#include "deadline.h"
#include "sema_table.h"
#include "sleep.h"

static int woken_or_timed_out(int err)
{
	if (err == -ETIMEDOUT)
		return err;
	if (err && err != -EAGAIN)
		tutex_die("cannot sleep on a lock: it is misaligned, or its memory is gone");
	return 0;
}

int tutex_sleep_on_bitset(const uint32_t *word, uint32_t expected, uint32_t bitset,
			  const struct timespec *deadline, unsigned int flags)
{
	int err;

	do {
		err = tutex_wait_bitset(word, expected, bitset, deadline, flags);
	} while (err == -EINTR);
	return woken_or_timed_out(err);
}

void tutex_wake_sleepers(const uint32_t *word, int count, uint32_t bitset, unsigned int flags)
{
	if (flags & TUTEX_OTHER_BACKEND) {
		struct tutex_wake_args args = { (uintptr_t)word, count, bitset, TUTEX_SHARED, 0 };

		tutex_call_other_backend(TUTEX_IOC_WAKE, &args);
	}
	tutex_wake_bitset(word, count, bitset, flags);
}

/* On the linux backend these two go straight to the table, and skip a raw call's address check. */

int tutex_sleep_for_unit(uint32_t *units, const struct timespec *deadline, unsigned int flags)
{
	struct tutex_acquire_args args = {
		.word = (uintptr_t)units,
		.deadline = tutex_deadline_of(deadline),
		.flags = tutex_timed_flags(deadline, flags),
	};
	int err;

	do {
		if (tutex_backend() == TUTEX_BACKEND_DEVICE)
			err = tutex_device_call(TUTEX_IOC_ACQUIRE, &args);
		else
			err = tutex_table_acquire(&args);
	} while (err == -EINTR);
	return woken_or_timed_out(err);
}

int tutex_give_unit(uint32_t *units, unsigned int flags)
{
	struct tutex_word_args args = { .word = (uintptr_t)units, .flags = flags };
	int ret;

	if (flags & TUTEX_OTHER_BACKEND) {
		args.flags = (flags & ~TUTEX_OTHER_BACKEND) | TUTEX_SHARED;
		tutex_call_other_backend(TUTEX_IOC_RELEASE, &args);
	}

	if (tutex_backend() == TUTEX_BACKEND_DEVICE)
		ret = tutex_device_call(TUTEX_IOC_RELEASE, &args);
	else
		ret = tutex_table_release(&args);

	/* After TUTEX_POSTED the memory may be gone, and that is no error. */
	return ret == -EOVERFLOW ? ret : 0;
}
