// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes futex calls with many good and bad arguments, and prints each result and what it did to
 * memory. No call can sleep for long. It needs no library, so it builds for 32 bits too.
 */
#include <errno.h>
#include <linux/futex.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NR_FUTEX_WAKE 454
#define NR_FUTEX_WAIT 455
#define NR_FUTEX_REQUEUE 456
#define ROBUST_UNLOCK 512

#define END(array) (*(&(array) + 1))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): @item is a name that this declares */
#define for_each_in(item, array) for (__auto_type item = array; item < END(array); item++)

/* Long past, whether it is read as a 32-bit time or a 64-bit one. */
static const int64_t zero_time[2], bad_time[2] = { -1, -1 };

static uint32_t *words;
static void *addresses[5];

static void show(const char *call, long result)
{
	printf("%s %ld %x %x %x\n", call, result < 0 ? -errno : result, words[0], words[1],
	       words[2]);
	words[0] = words[2] = 1;
	words[1] = -1; /* after a NUMA word, this means any node */
}

static void sweep_futex(int op, void *address)
{
	static const int values[] = { 0, 1, -1 };
	int command = op & 0x7f;
	int waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;

	for_each_in(value, values)
		for_each_in(last, values)
			for_each_in(other, addresses)
				show("futex",
				     syscall(SYS_futex, address, op, *value,
					     waits ? (long)zero_time : *last, *other, *last));
}

/* Every operation and comparison, known or not. */
static void sweep_wake_op(void)
{
	static const uint32_t operands[] = { 0x001001, 0x01f000, 0x021fff, 0xfff800 };

	for (uint32_t codes = 0; codes < 256; codes++)
		for_each_in(operand, operands)
			show("wake-op", syscall(SYS_futex, words, FUTEX_WAKE_OP_PRIVATE, 1, 1,
						words + 2, codes << 24 | *operand));
}

static void sweep_futex2(uint32_t flags, void *address)
{
	static const uint64_t values[] = { 0, 1, 1ULL << 32 | 1 };
	static const int clocks[] = { CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_BOOTTIME };

	for_each_in(value, values) {
		struct futex_waitv pair[] = { { 1, (uintptr_t)address, FUTEX_32, 0 },
					      { *value, (uintptr_t)address, flags, 0 } };

		for_each_in(clock, clocks)
			show("waitv", syscall(SYS_futex_waitv, pair, 2, 0, zero_time, *clock));
		show("waitv", syscall(SYS_futex_waitv, pair + 1, 1, 0, bad_time, CLOCK_REALTIME));
		show("wait", syscall(NR_FUTEX_WAIT, address, (long)*value, 1L, flags, zero_time,
				     CLOCK_MONOTONIC));
		show("wake", syscall(NR_FUTEX_WAKE, address, (long)*value, 1, flags));
		show("requeue", syscall(NR_FUTEX_REQUEUE, pair, 0, 1, 1));
	}
}

static void sweep_vectors(void)
{
	static const unsigned int lengths[] = { 0, 4, 5, FUTEX_WAITV_MAX, FUTEX_WAITV_MAX + 1 };
	static struct futex_waitv vector[FUTEX_WAITV_MAX + 1];

	for_each_in(entry, vector)
		*entry = (struct futex_waitv){ 1, (uintptr_t)words, FUTEX_32, 0 };
	for_each_in(length, lengths) {
		show("waitv", syscall(SYS_futex_waitv, vector, *length, 0, zero_time, 0));
		show("waitv", syscall(SYS_futex_waitv, vector, *length, 1, zero_time, 0));
		show("waitv", syscall(SYS_futex_waitv, vector, *length, 0, addresses[3], 0));
		show("waitv", syscall(SYS_futex_waitv, addresses[3], *length, 0, zero_time, 0));
	}
	vector[1].__reserved = 1;
	show("waitv", syscall(SYS_futex_waitv, vector, 2, 0, zero_time, 0));
}

static void *map(int protection, int sharing)
{
	return mmap(NULL, getpagesize(), protection, sharing | MAP_ANONYMOUS, -1, 0);
}

int main(void)
{
	static const int commands[] = { FUTEX_WAIT,	   FUTEX_WAKE,		FUTEX_REQUEUE,
					FUTEX_CMP_REQUEUE, FUTEX_WAKE_OP,	FUTEX_WAIT_BITSET,
					FUTEX_WAKE_BITSET, FUTEX_CMP_REQUEUE_PI };
	static const int options[] = { 0, FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME, ROBUST_UNLOCK };

	words = map(PROT_READ | PROT_WRITE, MAP_SHARED);
	addresses[0] = words;
	addresses[1] = (char *)words + 1;
	addresses[2] = map(PROT_READ, MAP_PRIVATE);
	addresses[3] = map(PROT_NONE, MAP_SHARED);
	addresses[4] = words + 2;
	show("start", 0);

	for_each_in(address, addresses) {
		for_each_in(command, commands)
			for_each_in(option, options)
				sweep_futex(*command | *option, *address);
		for (uint32_t flags = 0; flags < 32; flags++)
			sweep_futex2((flags & 15) | (flags & 16 ? FUTEX_PRIVATE_FLAG : 0),
				     *address);
	}
	sweep_wake_op();
	sweep_vectors();
	return 0;
}
