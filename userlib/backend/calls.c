// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The raw calls: each fills in an ioctl's arguments and passes them to the backend. */
#include <errno.h>
#include <tutex/calls.h>

#include "backend.h"
#include "clock.h"
#include "device.h"
#include "globals.h"
#include "hints.h"
#include "linux.h"
#include "rules.h"
#include "syscall.h"

#ifdef TUTEX_TIME_MARK
void TUTEX_TIME_MARK(void)
{
}
#endif

const char *tutex_backend_name(void)
{
	return tutex_backend() == TUTEX_BACKEND_DEVICE ? "device" : "linux";
}

/* A negative int reaches us widened to 64 bits. Cut it back to the word's size. */
static uint64_t narrowed(uint64_t expected, unsigned int flags)
{
	uint64_t max = tutex_word_max(flags);

	return ~expected <= max / 2 ? expected & max : expected;
}

static struct tutex_wait_args wait_args(const void *word, uint64_t expected, uint32_t bitset,
					const struct timespec *deadline, unsigned int flags)
{
	return (struct tutex_wait_args){
		.word = (uintptr_t)word,
		.expected = narrowed(expected, flags),
		.bitset = bitset,
		TUTEX_DEADLINE_ARGS(deadline, flags),
	};
}

int tutex_wait_bitset(const void *word, uint64_t expected, uint32_t bitset,
		      const struct timespec *deadline, unsigned int flags)
{
	struct tutex_wait_args args = wait_args(word, expected, bitset, deadline, flags);

	return tutex_call(TUTEX_IOC_WAIT, &args);
}

int tutex_wait(const void *word, uint64_t expected, const struct timespec *deadline,
	       unsigned int flags)
{
	return tutex_wait_bitset(word, expected, TUTEX_BITSET_ANY, deadline, flags);
}

int tutex_wait_any(const struct tutex_wait_entry entries[], size_t n,
		   const struct timespec *deadline, unsigned int flags)
{
	struct tutex_wait_any_args args = {
		.entries = (uintptr_t)entries,
		.n = n,
		TUTEX_DEADLINE_ARGS(deadline, flags),
	};

	return args.n == n ? tutex_call(TUTEX_IOC_WAIT_ANY, &args) : -EINVAL;
}

int tutex_swap(const void *wake_word, const void *wait_word, uint64_t expected,
	       const struct timespec *deadline, unsigned int flags)
{
	struct tutex_swap_args args = {
		.wait = wait_args(wait_word, expected, TUTEX_BITSET_ANY, deadline, flags),
		.wake_word = (uintptr_t)wake_word,
	};

	return tutex_call(TUTEX_IOC_SWAP, &args);
}

int tutex_wake_bitset(const void *word, int count, uint32_t bitset, unsigned int flags)
{
	struct tutex_wake_args args = {
		.word = (uintptr_t)word,
		.count = count,
		.bitset = bitset,
		.flags = flags,
	};
	bool is_private = !(flags & TUTEX_SHARED);
	int woken;

	if (is_private && tutex_wake_valid(&args) && tutex_word_aligned(args.word, flags) &&
	    tutex_nobody_waits(word))
		return 0;

	if (count == 1 && bitset == TUTEX_BITSET_ANY && !flags)
		woken = tutex_call(TUTEX_IOC_WAKE_ONE, (void *)word);
	else
		woken = tutex_call(TUTEX_IOC_WAKE, &args);

	if (is_private && !woken)
		tutex_note_idle_wake();
	return woken;
}

int tutex_wake(const void *word, int count, unsigned int flags)
{
	return tutex_wake_bitset(word, count, TUTEX_BITSET_ANY, flags);
}

int tutex_wake_many(const void *const words[], size_t n, int count, unsigned int flags)
{
	__u64 addresses[TUTEX_WAKE_MANY_MAX];
	struct tutex_wake_many_args args = {
		.words = (uintptr_t)addresses,
		.n = n,
		.count = count,
		.flags = flags,
	};

	if (n > TUTEX_WAKE_MANY_MAX)
		return -E2BIG;
	if (n && !words)
		return -EFAULT;

	for (size_t i = 0; i < n; i++)
		addresses[i] = (uintptr_t)words[i];
	return tutex_call(TUTEX_IOC_WAKE_MANY, &args);
}

int tutex_wake_op(const void *word, int count, uint32_t *op_word, int op_count,
		  struct tutex_operation operation, unsigned int flags)
{
	struct tutex_wake_op_args args = {
		.word = (uintptr_t)word,
		.op_word = (uintptr_t)op_word,
		.operation = operation,
		.count = count,
		.op_count = op_count,
		.flags = flags,
	};

	return tutex_call(TUTEX_IOC_WAKE_OP, &args);
}

static int requeue(const void *from, uint64_t expected, const void *to, int wake_count,
		   int move_count, unsigned int flags)
{
	struct tutex_requeue_args args = {
		.from = (uintptr_t)from,
		.to = (uintptr_t)to,
		.expected = narrowed(expected, flags),
		.wake_count = wake_count,
		.move_count = move_count,
		.flags = flags,
	};

	return tutex_call(TUTEX_IOC_REQUEUE, &args);
}

int tutex_requeue(const void *from, const void *to, int wake_count, int move_count,
		  unsigned int flags)
{
	if (flags & TUTEX_COMPARE)
		return -EINVAL;
	return requeue(from, 0, to, wake_count, move_count, flags);
}

int tutex_cmp_requeue(const void *from, uint64_t expected, const void *to, int wake_count,
		      int move_count, unsigned int flags)
{
	return requeue(from, expected, to, wake_count, move_count, flags | TUTEX_COMPARE);
}

int tutex_watch_open(void)
{
	__atomic_store_n(&tutex_globals()->has_watches, true, __ATOMIC_RELAXED);
	return tutex_backend() == TUTEX_BACKEND_DEVICE ? tutex_device_open() : -EOPNOTSUPP;
}

static int call_watch(int watch, unsigned int command, void *args)
{
	if (tutex_backend() != TUTEX_BACKEND_DEVICE)
		return -EOPNOTSUPP;

	tutex_kernel_entry_count++;
	return tutex_device_ioctl(watch, command, args);
}

int tutex_watch_arm(int watch, const void *word, uint64_t expected, unsigned int flags)
{
	struct tutex_wait_args args = wait_args(word, expected, TUTEX_BITSET_ANY, NULL, flags);

	return call_watch(watch, TUTEX_IOC_WATCH, &args);
}

int tutex_watch_disarm(int watch)
{
	return call_watch(watch, TUTEX_IOC_UNWATCH, NULL);
}

static int check_semaphore(const uint32_t *word, unsigned int flags)
{
	return tutex_backend() == TUTEX_BACKEND_LINUX ?
		       tutex_linux_check_semaphore((uintptr_t)word, flags) :
		       0;
}

int tutex_semacquire(uint32_t *word, const struct timespec *deadline, unsigned int flags)
{
	struct tutex_acquire_args args = {
		.word = (uintptr_t)word,
		TUTEX_DEADLINE_ARGS(deadline, flags),
	};

	if (!tutex_acquire_valid(&args))
		return -EINVAL;
	return check_semaphore(word, flags) ?: tutex_call(TUTEX_IOC_ACQUIRE, &args);
}

int tutex_semrelease(uint32_t *word, unsigned int flags)
{
	struct tutex_word_args args = { .word = (uintptr_t)word, .flags = flags };

	if (!tutex_release_valid(&args))
		return -EINVAL;
	return check_semaphore(word, flags) ?: tutex_call(TUTEX_IOC_RELEASE, &args);
}

int tutex_waiters(const void *word, unsigned int flags)
{
	struct tutex_word_args args = { .word = (uintptr_t)word, .flags = flags };

	return tutex_call(TUTEX_IOC_WAITERS, &args);
}

int tutex_get_info(struct tutex_info *info)
{
	return tutex_call(TUTEX_IOC_INFO, info);
}

int tutex_get_stats(struct tutex_stats *stats)
{
	return tutex_call(TUTEX_IOC_STATS, stats);
}
