// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Waiting for a semaphore's unit. A queue is fair only if all stand in the same
 * one, so once a process has fibers its threads too wait in the user-space table,
 * on either backend. Those who were asleep in the module by then are served first.
 */
#include <errno.h>

#include "../backend/backend.h"
#include "../backend/deadline.h"
#include "parking.h"
#include "../backend/sema_table.h"
#include "sleep.h"
#include "sleepers.h"
#include "../backend/tracepoint.h"

static int acquire(uint32_t *units, struct tutex_acquire_args *args)
{
	bool in_module = !fibers_may_wait(args->flags) && tutex_backend() == TUTEX_BACKEND_DEVICE;
	int err = 0;

	if (in_module) {
		/* Ask again once counted: a release that has seen fibers may not have seen us. */
		count_in_kernel(units, 1);
		in_module = !fibers_may_wait(args->flags);
		if (in_module)
			err = tutex_device_call(TUTEX_IOC_ACQUIRE, args);
		count_in_kernel(units, -1);
	}
	return in_module ? err : tutex_table_acquire(args);
}

static int release(uint32_t *units, unsigned int flags)
{
	struct tutex_word_args args = { .word = (uintptr_t)units, .flags = flags };

	if (flags & TUTEX_OTHER_BACKEND) {
		args.flags = (flags & ~TUTEX_OTHER_BACKEND) | TUTEX_SHARED;
		tutex_call_other_backend(TUTEX_IOC_RELEASE, &args);
	}

	if (tutex_backend() == TUTEX_BACKEND_DEVICE && tutex_threads_may_sleep_on(units, flags)) {
		int woken;

		/* With no waiter of its own, the module would leave the unit for anyone to take. */
		if ((flags & TUTEX_HANDOFF) && fibers_may_wait(flags) &&
		    !tutex_waiters(units, TUTEX_SEMAPHORE) && tutex_table_hand_over(args.word))
			return 1;

		woken = tutex_call(TUTEX_IOC_RELEASE, &args);
		if (woken || !fibers_may_wait(flags))
			return woken;
		args.flags = TUTEX_POSTED;
	}
	return tutex_table_release(&args);
}

static int poll_for_unit(uint32_t *units, const struct timespec *deadline, unsigned int flags)
{
	int err = 0;

	while (!err && !tutex_take_unit((uintptr_t)units))
		err = tutex_fiber_poll(units, 0, deadline, flags);
	return err;
}

int tutex_sleep_for_unit(uint32_t *units, const struct timespec *deadline, unsigned int flags)
{
	struct tutex_acquire_args args = tutex_acquire_args_of(units, deadline, flags);
	int err;

	if ((flags & TUTEX_SHARED) && tutex_running_fiber())
		return poll_for_unit(units, deadline, flags);

	tutex_trace(TUTEX_ON_SLEEP, SEMA, units, 0);
	do {
		err = acquire(units, &args);
	} while (err == -EINTR);
	tutex_trace(TUTEX_ON_AWAKE, SEMA, units, err);
	return woken_or_timed_out(err);
}

int tutex_give_unit(uint32_t *units, unsigned int flags)
{
	/* After TUTEX_POSTED the memory may be gone, and that is no error. */
	return release(units, flags) == -EOVERFLOW ? -EOVERFLOW : 0;
}
