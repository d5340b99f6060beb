// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints the results of many odd futex calls, none of which sleeps. Two runs must print the same. */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALLS 6000
#define PICK(array) ((array)[random() % (sizeof(array) / sizeof((array)[0]))])

#ifdef SYS_futex_time64
static const long numbers[] = { SYS_futex, SYS_futex_time64 };
#else
static const long numbers[] = { SYS_futex };
#endif

static const long counts[] = { 0, 0, 1, 2, -1, INT_MAX, INT_MIN, LONG_MIN };
static const int operations[] = { FUTEX_WAIT,	     FUTEX_WAKE,    FUTEX_REQUEUE,
				  FUTEX_CMP_REQUEUE, FUTEX_WAKE_OP, FUTEX_WAIT_BITSET,
				  FUTEX_WAKE_BITSET, FUTEX_FD,	    99 };
static const int options[] = {
	0, 0, FUTEX_PRIVATE_FLAG, FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME, 0x1000
};

/* Read with either width, each is at once or malformed. */
static const int64_t times[][2] = { { 0, 0 }, { -1, 0 }, { 0, 1000000000 }, { 0, -1 } };

static uint32_t words[2];
static uintptr_t addresses[10];

static uintptr_t map(int protection, int flags)
{
	return (uintptr_t)mmap(NULL, 1, protection, flags | MAP_ANONYMOUS, -1, 0);
}

static uintptr_t some_timeout(void)
{
	return random() % 8 ? (uintptr_t)PICK(times) : 16;
}

static long some_futex(void)
{
	int op = PICK(operations);
	long fourth = op == FUTEX_WAIT || op == FUTEX_WAIT_BITSET ? (long)some_timeout() :
								    PICK(counts);
	long number = PICK(numbers), value = PICK(counts);
	uintptr_t first = PICK(addresses), second = PICK(addresses);
	/* A shift past 31 is left out, since Linux logs a complaint. */
	uint32_t last = random() % 3 ? (uint32_t)random() << 1 : 0;

	if (last >> 31)
		last &= ~0x00fe0000;
	op |= PICK(options);
	printf("futex op %#x: ", op);
	return syscall(number, first, op, value, fourth, second, last);
}

static long some_waitv(void)
{
	static const uint32_t flags[] = {
		FUTEX_32, FUTEX_32, FUTEX_32 | FUTEX_PRIVATE_FLAG, FUTEX_32 | FUTEX_PRIVATE_FLAG, 0,
		3,	  0x42
	};
	struct futex_waitv vector[2];
	long n = random() % 3, clock = random() % 3, call_flags = random() % 16 == 0;

	for (int i = 0; i < 2; i++) {
		vector[i].uaddr = PICK(addresses);
		vector[i].val = random() % 2 ? 0 : PICK(counts);
		vector[i].flags = PICK(flags);
		vector[i].__reserved = random() % 16 == 0;
	}
	printf("futex_waitv of %ld: ", n);
	return syscall(SYS_futex_waitv, vector, n, call_flags, some_timeout(), clock);
}

int main(void)
{
	addresses[0] = addresses[1] = (uintptr_t)&words[0];
	addresses[2] = (uintptr_t)&words[1];
	addresses[3] = (uintptr_t)&words[0] + 1;
	addresses[4] = map(PROT_READ | PROT_WRITE, MAP_SHARED);
	addresses[5] = map(PROT_READ, MAP_PRIVATE);
	addresses[6] = map(PROT_NONE, MAP_PRIVATE);
	addresses[7] = map(PROT_READ, MAP_SHARED);
	addresses[8] = -4096;

	for (int i = 0; i < CALLS; i++) {
		long ret = i % 4 ? some_futex() : some_waitv();

		printf("%ld, words %#x %#x\n", ret < 0 ? -errno : ret, words[0], words[1]);
		words[0] = words[1] = 0;
	}
	return 0;
}
