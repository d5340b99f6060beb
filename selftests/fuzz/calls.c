// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every ioctl, with arguments that are mostly valid and sometimes corrupted. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fuzz.h"

struct request {
	union ioctl_args args;
	union {
		struct tutex_wait_entry entries[TUTEX_WAIT_ANY_MAX + 1];
		uint64_t addresses[TUTEX_WAKE_MANY_MAX + 1];
	};
};

static uint32_t maybe(uint32_t flag)
{
	return one_in(2) ? flag : 0;
}

static uint32_t word_flags(void)
{
	return maybe(TUTEX_SHARED) | (one_in(4) ? below(TUTEX_SIZE_MASK + 1) : 0);
}

static int any_count(void)
{
	static const int counts[] = { 0, 1, 1, 2, TUTEX_WAKE_ALL };

	return PICK(counts);
}

static uint32_t any_bitset(void)
{
	return one_in(4) ? 1 + below(3) : TUTEX_BITSET_ANY;
}

static uint32_t batch_size(uint32_t max)
{
	return one_in(20) ? max + 1 - below(3) : below(8);
}

/* Returns the flags that go with it. */
static uint32_t set_deadline(struct tutex_deadline *deadline)
{
	uint32_t flags = maybe(TUTEX_REALTIME) | (one_in(8) ? 0 : TUTEX_TIMED);
	struct timespec end = soon(flags);

	*deadline = (struct tutex_deadline){ end.tv_sec, end.tv_nsec };
	return flags;
}

static void fill_watch(struct request *request)
{
	request->args.wait = (struct tutex_wait_args){ chaos_address(), one_in(6),
						       .bitset = any_bitset(),
						       .flags = word_flags() };
}

static void fill_wait(struct request *request)
{
	fill_watch(request);
	request->args.wait.flags |= set_deadline(&request->args.wait.deadline);
}

static void fill_swap(struct request *request)
{
	request->args.swap = (struct tutex_swap_args){ .wake_word = chaos_address() };
	fill_wait(request);
}

/* Runs of one address give a long batch a chance of having no bad one. */
static void fill_wait_any(struct request *request)
{
	struct tutex_wait_entry entry = {};
	uint32_t n = batch_size(TUTEX_WAIT_ANY_MAX);

	for (uint32_t i = 0; i < n; i++) {
		if (!i || below(n) < 4)
			entry = (struct tutex_wait_entry){ chaos_address(), .flags = word_flags() };
		request->entries[i] = entry;
	}
	request->args.wait_any = (struct tutex_wait_any_args){ (uintptr_t)request->entries,
							       .n = n };
	request->args.wait_any.flags = set_deadline(&request->args.wait_any.deadline);
}

static void fill_wake(struct request *request)
{
	request->args.wake = (struct tutex_wake_args){ chaos_address(), any_count(), any_bitset(),
						       .flags = word_flags() };
}

static void fill_wake_many(struct request *request)
{
	uint32_t n = batch_size(TUTEX_WAKE_MANY_MAX);

	for (uint32_t i = 0; i < n; i++)
		request->addresses[i] = !i || below(n) < 4 ? chaos_address() :
							     request->addresses[i - 1];
	request->args.wake_many = (struct tutex_wake_many_args){ (uintptr_t)request->addresses, n,
								 any_count(),
								 .flags = word_flags() };
}

static void fill_wake_op(struct request *request)
{
	struct tutex_operation operation = { below(TUTEX_OP_XOR + 1), one_in(4),
					     below(TUTEX_CMP_GE + 1), below(2) };

	request->args.wake_op = (struct tutex_wake_op_args){
		chaos_address(), chaos_address(), operation,
		any_count(),	 any_count(),	  .flags = maybe(TUTEX_SHARED),
	};
}

static void fill_requeue(struct request *request)
{
	request->args.requeue = (struct tutex_requeue_args){
		chaos_address(), chaos_address(), 0,
		below(2),	 any_count(),	  .flags = word_flags() | maybe(TUTEX_COMPARE),
	};
}

static void fill_acquire(struct request *request)
{
	struct tutex_acquire_args *args = &request->args.acquire;

	*args = (struct tutex_acquire_args){ .word = chaos_address() };
	args->flags = maybe(TUTEX_SHARED) | maybe(TUTEX_LIFO) | set_deadline(&args->deadline);
}

static void fill_release(struct request *request)
{
	static const uint32_t manners[] = { 0, TUTEX_HANDOFF, TUTEX_POSTED };

	request->args.word = (struct tutex_word_args){
		chaos_address(), .flags = maybe(TUTEX_SHARED) | PICK(manners)
	};
}

static void fill_waiters(struct request *request)
{
	request->args.word = (struct tutex_word_args){
		chaos_address(), .flags = word_flags() | maybe(TUTEX_SEMAPHORE)
	};
}

static const struct command {
	unsigned int number;
	unsigned int weight;
	void (*fill)(struct request *request);
	int highest_result;
	int errors[4]; /* besides EINVAL and EFAULT */
} commands[] = {
	{ TUTEX_IOC_WAIT, 20, fill_wait, 0, { EAGAIN, EINTR, ETIMEDOUT } },
	{ TUTEX_IOC_WAIT_ANY,
	  12,
	  fill_wait_any,
	  TUTEX_WAIT_ANY_MAX - 1,
	  { EAGAIN, EINTR, ETIMEDOUT } },
	{ TUTEX_IOC_SWAP, 8, fill_swap, 0, { EAGAIN, EINTR, ETIMEDOUT } },
	{ TUTEX_IOC_WAKE, 16, fill_wake, INT_MAX, {} },
	{ TUTEX_IOC_WAKE_ONE, 6, NULL, 1, {} },
	{ TUTEX_IOC_WAKE_MANY, 6, fill_wake_many, INT_MAX, { E2BIG } },
	{ TUTEX_IOC_WAKE_OP, 10, fill_wake_op, INT_MAX, {} },
	{ TUTEX_IOC_REQUEUE, 24, fill_requeue, INT_MAX, { EAGAIN } },
	{ TUTEX_IOC_WATCH, 16, fill_watch, 0, { EAGAIN } },
	{ TUTEX_IOC_UNWATCH, 4, NULL, 1, {} },
	{ TUTEX_IOC_ACQUIRE, 20, fill_acquire, 0, { EINTR, ETIMEDOUT } },
	{ TUTEX_IOC_RELEASE, 14, fill_release, 1, { EOVERFLOW } },
	{ TUTEX_IOC_WAITERS, 4, fill_waiters, INT_MAX, {} },
	{ TUTEX_IOC_INFO, 1, NULL, 0, {} },
	{ TUTEX_IOC_STATS, 1, NULL, 0, {} },
	{ _IO(TUTEX_IOC_MAGIC, 0xff), 1, NULL, -1, { ENOTTY } },
};

#define HEAVIEST 24

static const struct command *any_command(void)
{
	for (;;) {
		const struct command *command = &PICK(commands);

		if (below(HEAVIEST) < command->weight)
			return command;
	}
}

static uintptr_t any_argument(const struct command *command, struct request *request)
{
	if (command->number == TUTEX_IOC_WAKE_ONE || one_in(100))
		return chaos_address();
	if (command->number == TUTEX_IOC_UNWATCH)
		return 0;

	if (command->fill) {
		command->fill(request);
		if (one_in(12))
			((uint8_t *)request)[below(_IOC_SIZE(command->number))] ^= 1 << below(8);
	}
	return (uintptr_t)request;
}

static bool is_documented(const struct command *command, int result, int error)
{
	if (result >= 0)
		return result <= command->highest_result;

	for (size_t i = 0; i < ARRAY_SIZE(command->errors); i++)
		if (error == command->errors[i])
			return true;
	return error == EINVAL || error == EFAULT;
}

void *map_hints(int device)
{
	void *hints = mmap(NULL, sizeof(struct tutex_hints), PROT_READ, MAP_SHARED, device, 0);

	must(hints != MAP_FAILED);
	return hints;
}

void random_call(int device, int watch)
{
	static __thread struct request request;
	const struct command *command = any_command();
	bool on_watch = command->number == TUTEX_IOC_WATCH || command->number == TUTEX_IOC_UNWATCH;
	int result = ioctl(on_watch ? watch : device, command->number,
			   any_argument(command, &request));

	if (!is_documented(command, result, errno)) {
		fprintf(stderr, "# ioctl %#x returned %d (errno: %m)\n", command->number, result);
		abort();
	}
}
