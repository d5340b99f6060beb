// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>

#include "backend.h"
#include "deadline.h"
#include "parking.h"
#include "process.h"
#include "sema_table.h"
#include "sleep.h"
#include "trace/observer.h"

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

	if (tutex_running_fiber())
		return tutex_fiber_poll(word, expected, deadline, flags);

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

static struct tutex_acquire_args acquire_args(const uint32_t *word, const struct timespec *deadline,
					      unsigned int flags)
{
	return (struct tutex_acquire_args){
		.word = (uintptr_t)word,
		.deadline = tutex_deadline_of(deadline),
		.flags = tutex_timed_flags(deadline, flags),
	};
}

/* Other processes cannot see our table, so nobody waits in it for a shared lock. */
static bool fibers_may_wait(unsigned int flags)
{
	return !(flags & TUTEX_SHARED) &&
	       __atomic_load_n(&tutex_process()->has_fibers, __ATOMIC_SEQ_CST);
}

/* Threads count themselves into the kernel, so that a wake among fibers needs no system call. */
static void count_in_kernel(const uint32_t *word, int change)
{
	__atomic_fetch_add(&tutex_table_root((uintptr_t)word)->in_kernel, change, __ATOMIC_SEQ_CST);
}

bool tutex_threads_may_sleep_on(const uint32_t *word, unsigned int flags)
{
	return !fibers_may_wait(flags) ||
	       __atomic_load_n(&tutex_table_root((uintptr_t)word)->in_kernel, __ATOMIC_SEQ_CST);
}

/* Words: threads sleep in the kernel, and fibers park in the table. */

int tutex_sleep_or_park(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
			unsigned int flags)
{
	int err;

	if (tutex_running_fiber() && fibers_may_wait(flags)) {
		struct tutex_acquire_args args = acquire_args(word, deadline, flags);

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

/*
 * Semaphores. A queue is fair only if all stand in the same one, so once a
 * process has fibers its threads too wait in the user-space table, on either
 * backend. Those who were asleep in the module by then are served first.
 */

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
	struct tutex_acquire_args args = acquire_args(units, deadline, flags);
	int err;

	if ((flags & TUTEX_SHARED) && tutex_running_fiber())
		return poll_for_unit(units, deadline, flags);

	tutex_hook(TUTEX_ON_SLEEP, SEMA, units, 0);
	do {
		err = acquire(units, &args);
	} while (err == -EINTR);
	tutex_hook(TUTEX_ON_AWAKE, SEMA, units, err);
	return woken_or_timed_out(err);
}

int tutex_give_unit(uint32_t *units, unsigned int flags)
{
	/* After TUTEX_POSTED the memory may be gone, and that is no error. */
	return release(units, flags) == -EOVERFLOW ? -EOVERFLOW : 0;
}
