// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One operation, as a call to each interface. */
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "differential.h"

static int result_of(long ret)
{
	return ret < 0 ? -errno : ret;
}

static uintptr_t address(const struct world *world, const struct op *op, int index)
{
	return (uintptr_t)memory_address(world, &op->words[index]);
}

static int ask_module(unsigned long command, const void *argument)
{
	static int device = -1;

	if (device < 0)
		device = open_device();
	return raw_ioctl(device, command, argument);
}

static uint32_t word_flags(const struct word *word)
{
	return word->shared ? TUTEX_SHARED : 0;
}

static int module_wait(const struct world *world, const struct op *op, const struct timespec *end)
{
	uint32_t flags = (end ? TUTEX_TIMED : 0) | (op->realtime ? TUTEX_REALTIME : 0);
	struct tutex_deadline deadline = { end ? end->tv_sec : 0, end ? end->tv_nsec : 0 };
	struct tutex_wait_entry entries[OP_WORDS] = {};
	struct tutex_wait_any_args any = { (uintptr_t)entries, deadline, op->n, flags };
	struct tutex_wait_args one = { address(world, op, 0), op->words[0].value, deadline,
				       op->bitset, flags | word_flags(op->words) };

	if (op->kind == WAIT)
		return ask_module(TUTEX_IOC_WAIT, &one);

	for (int i = 0; i < OP_WORDS; i++) {
		entries[i].word = address(world, op, i);
		entries[i].expected = op->words[i].value;
		entries[i].flags = word_flags(&op->words[i]);
	}
	return ask_module(TUTEX_IOC_WAIT_ANY, &any);
}

int call_module(const struct world *world, const struct op *op, const struct timespec *deadline)
{
	uintptr_t first = address(world, op, 0), second = address(world, op, 1);
	uint32_t flags = word_flags(op->words);
	struct tutex_wake_args wake = { first, op->count, op->bitset, flags, 0 };
	struct tutex_requeue_args requeue = { first, second, 0, op->count, op->second_count,
					      flags, 0 };
	struct tutex_wake_op_args wake_op = { first,	 second,	   op->operation,
					      op->count, op->second_count, flags,
					      0 };

	switch (op->kind) {
	case WAKE:
		if (!flags && op->count == 1 && op->bitset == TUTEX_BITSET_ANY)
			return ask_module(TUTEX_IOC_WAKE_ONE, memory_address(world, op->words));
		return ask_module(TUTEX_IOC_WAKE, &wake);
	case CMP_REQUEUE:
		requeue.flags |= TUTEX_COMPARE;
		requeue.expected = op->words[0].value;
		return ask_module(TUTEX_IOC_REQUEUE, &requeue);
	case REQUEUE:
		return ask_module(TUTEX_IOC_REQUEUE, &requeue);
	case WAKE_OP:
		return ask_module(TUTEX_IOC_WAKE_OP, &wake_op);
	default:
		return module_wait(world, op, deadline);
	}
}

static int private_flag(const struct word *word)
{
	return word->shared ? 0 : FUTEX_PRIVATE_FLAG;
}

static int futex_wait_any(const struct world *world, const struct op *op,
			  const struct timespec *deadline)
{
	struct futex_waitv entries[OP_WORDS] = {};

	for (int i = 0; i < OP_WORDS; i++) {
		entries[i].uaddr = address(world, op, i);
		entries[i].val = op->words[i].value;
		entries[i].flags = FUTEX_32 | private_flag(&op->words[i]);
	}
	return result_of(syscall(SYS_futex_waitv, entries, op->n, 0, deadline,
				 op->realtime ? CLOCK_REALTIME : CLOCK_MONOTONIC));
}

static int futex(const struct world *world, const struct op *op, int command, uint32_t value,
		 uintptr_t fourth, uint32_t last)
{
	return result_of(syscall(SYS_futex, address(world, op, 0),
				 command | private_flag(op->words), value, fourth,
				 address(world, op, 1), last));
}

int call_futex(const struct world *world, const struct op *op, const struct timespec *deadline)
{
	const struct tutex_operation *change = &op->operation;
	uint32_t expected = op->words[0].value;

	switch (op->kind) {
	case WAIT:
		return futex(world, op,
			     FUTEX_WAIT_BITSET | (op->realtime ? FUTEX_CLOCK_REALTIME : 0),
			     expected, (uintptr_t)deadline, op->bitset);
	case WAKE:
		return futex(world, op, FUTEX_WAKE_BITSET, op->count, 0, op->bitset);
	case REQUEUE:
		return futex(world, op, FUTEX_REQUEUE, op->count, op->second_count, 0);
	case CMP_REQUEUE:
		return futex(world, op, FUTEX_CMP_REQUEUE, op->count, op->second_count, expected);
	case WAKE_OP:
		return futex(world, op, FUTEX_WAKE_OP, op->count, op->second_count,
			     FUTEX_OP(change->op, change->operand, change->cmp, change->comparand));
	default:
		return futex_wait_any(world, op, deadline);
	}
}
