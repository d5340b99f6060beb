// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each call fills in the arguments of an ioctl, and passes them to the backend. */
#include <errno.h>

#include "../backend/backend.h"
#include "../backend/clock.h"
#include "../backend/tracepoint.h"
#include "scheduler.h"
#include "shared.h"
#include "wait.h"

bool tutex_lock_deadline_valid(const struct timespec *deadline, unsigned int flags)
{
	return !(flags & ~TUTEX_REALTIME) && (!deadline || tutex_timespec_valid(deadline));
}

uint32_t *tutex_backend_sleepers(const void *word)
{
	return &tutex_globals()->sleepers[(uint32_t)((uintptr_t)word / 4) % TUTEX_SEMA_ROOTS].count;
}

int tutex_sleep_in_backend(const void *word, unsigned int command, void *args)
{
	int err;

	__atomic_fetch_add(tutex_backend_sleepers(word), 1, __ATOMIC_ACQUIRE);
	err = tutex_call(command, args);
	__atomic_fetch_sub(tutex_backend_sleepers(word), 1, __ATOMIC_RELAXED);
	return err;
}

static int block(const void *word, unsigned int command, void *args)
{
	int err;

	do {
		const struct tutex_scheduler *scheduler = tutex_scheduler();

		err = scheduler ? scheduler->call(command, args) :
				  tutex_sleep_in_backend(word, command, args);
	} while (err == -EINTR);

	if (err && err != -EAGAIN && err != -ETIMEDOUT)
		tutex_die("cannot sleep on a lock: it is misaligned, or its memory is gone");
	return err == -EAGAIN ? 0 : err;
}

int tutex_task_wait(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
		    unsigned int flags)
{
	struct tutex_wait_args args = {
		.word = (uintptr_t)word,
		.expected = expected,
		.bitset = TUTEX_BITSET_ANY,
		TUTEX_DEADLINE_ARGS(deadline, flags),
	};

	return block(word, TUTEX_IOC_WAIT, &args);
}

int tutex_task_wake(const void *word, int count, unsigned int flags)
{
	struct tutex_wake_args args = {
		.word = (uintptr_t)word,
		.count = count,
		.bitset = TUTEX_BITSET_ANY,
	};

	if (flags)
		return tutex_shared_wake(&args, flags);
	if (!tutex_scheduler())
		tutex_call(TUTEX_IOC_WAKE, &args);
	if (tutex_scheduler()) /* not "else": it may have been set during that call */
		tutex_scheduler()->call(TUTEX_IOC_WAKE, &args);
	return 0;
}

int tutex_task_acquire(uint32_t *units, const struct timespec *deadline, unsigned int flags)
{
	struct tutex_acquire_args args = {
		.word = (uintptr_t)units,
		TUTEX_DEADLINE_ARGS(deadline, flags),
	};
	int err;

	tutex_trace(TUTEX_ON_UNIT_WANTED, SEMA, units, flags);
	err = block(units, TUTEX_IOC_ACQUIRE, &args);
	tutex_trace(TUTEX_ON_UNIT_RESULT, SEMA, units, err);
	return err;
}

int tutex_task_release(uint32_t *units, unsigned int flags)
{
	struct tutex_word_args args = { .word = (uintptr_t)units, .flags = flags };
	int woken = 0;

	tutex_trace(TUTEX_ON_UNIT_GIVEN, SEMA, units, flags);
	if (flags & ~(TUTEX_POSTED | TUTEX_HANDOFF)) {
		woken = tutex_shared_release(&args);
	} else {
		if (!tutex_scheduler()) {
			woken = tutex_call(TUTEX_IOC_RELEASE, &args);
			args.flags = TUTEX_POSTED;
		}
		if (!woken && tutex_scheduler()) /* not "else", as above */
			woken = tutex_scheduler()->call(TUTEX_IOC_RELEASE, &args);
	}
	/* After TUTEX_POSTED the memory may be gone, and that is not an error. */
	return woken == -EOVERFLOW ? -EOVERFLOW : 0;
}
