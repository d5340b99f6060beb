// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Malformed calls. Each is a call that would have had an effect, with one field made invalid. It must
 * get its errno, and leave the words, the waiters and the watch as they were.
 */
#include "kselftest_harness.h"
#include "setup.h"

#define KERNEL_ADDRESS 0xffff888000000000ULL

#define WORD_FLAGS (TUTEX_SIZE_MASK | TUTEX_SHARED)
#define DEADLINE_FLAGS (TUTEX_TIMED | TUTEX_REALTIME)

#define REFUSED(error, field, value)                 \
	do {                                         \
		struct request invalid = good;       \
		invalid.args.field = (value);        \
		EXPECT_EQ(-(error), issue(invalid)); \
	} while (0)

#define ONLY_FLAGS(field, known)                             \
	do {                                                 \
		for (uint32_t bit = 1; bit; bit <<= 1)       \
			if (!(bit & (known)))                \
				REFUSED(EINVAL, field, bit); \
	} while (0)

#define CHECKS_ADDRESS(field)                                 \
	do {                                                  \
		REFUSED(EINVAL, field, (uintptr_t)&word + 2); \
		REFUSED(EFAULT, field, KERNEL_ADDRESS);       \
		REFUSED(EFAULT, field, UINT64_MAX - 3);       \
	} while (0)

/* For a word that the call must read, and not only name. */
#define READS_ADDRESS(field)                                  \
	do {                                                  \
		CHECKS_ADDRESS(field);                        \
		REFUSED(EFAULT, field, 0);                    \
		REFUSED(EFAULT, field, (uintptr_t)forbidden); \
	} while (0)

static const unsigned long commands[] = {
	TUTEX_IOC_INFO,	 TUTEX_IOC_STATS,     TUTEX_IOC_WAITERS, TUTEX_IOC_WAIT, TUTEX_IOC_WAIT_ANY,
	TUTEX_IOC_WAKE,	 TUTEX_IOC_WAKE_MANY, TUTEX_IOC_WAKE_OP, TUTEX_IOC_SWAP, TUTEX_IOC_REQUEUE,
	TUTEX_IOC_WATCH, TUTEX_IOC_ACQUIRE,   TUTEX_IOC_RELEASE,
};

static uint32_t word, other, units = 1;
static char *forbidden; /* a page that allows no access, after one that does */

FIXTURE(errors)
{
	struct waiter waiter, acquirer;
};

FIXTURE_SETUP(errors)
{
	forbidden = (char *)map(-1, 2 * PAGE, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE) + PAGE;
	ASSERT_EQ(0, mprotect(forbidden, PAGE, PROT_NONE));
	device = armed(watch(&word, 0, 0));
	park(&self->waiter, wait_on(&word, 0, 0));
	park(&self->acquirer, acquire(&word, 0));
}

FIXTURE_TEARDOWN(errors)
{
	EXPECT_EQ(0, word);
	EXPECT_EQ(0, other);
	EXPECT_EQ(1, units);
	EXPECT_FALSE(is_readable(device));
	EXPECT_EQ(2, module_stat(TUTEX_STAT_WAITERS));
	EXPECT_EQ(2, issue(wake(&word, TUTEX_WAKE_ALL, 0)));
	EXPECT_EQ(1, issue(release(&word, 0)));
	EXPECT_EQ(0, finish(&self->waiter));
	EXPECT_EQ(0, finish(&self->acquirer));
}

TEST_F(errors, unknown_command)
{
	struct request good = wake(&word, 1, 0);

	EXPECT_EQ(-ENOTTY, raw_ioctl(device, 0, &good.args));
	EXPECT_EQ(-ENOTTY, raw_ioctl(device, _IO(TUTEX_IOC_MAGIC, 0xff), &good.args));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		EXPECT_EQ(-ENOTTY,
			  raw_ioctl(device, commands[i] + (8 << _IOC_SIZESHIFT), &good.args));
		EXPECT_EQ(-ENOTTY,
			  raw_ioctl(device, commands[i] - (8 << _IOC_SIZESHIFT), &good.args));
		EXPECT_EQ(-ENOTTY,
			  raw_ioctl(device, commands[i] ^ (1 << _IOC_TYPESHIFT), &good.args));
		EXPECT_EQ(-ENOTTY, raw_ioctl(device, commands[i] ^ IOC_INOUT, &good.args));
	}
}

TEST_F(errors, unreachable_arguments)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		char *all_but_last_byte = forbidden - _IOC_SIZE(commands[i]) + 1;

		EXPECT_EQ(-EFAULT, raw_ioctl(device, commands[i], NULL));
		EXPECT_EQ(-EFAULT, raw_ioctl(device, commands[i], (void *)KERNEL_ADDRESS));
		EXPECT_EQ(-EFAULT, raw_ioctl(device, commands[i], all_but_last_byte));
	}
}

TEST_F(errors, other_file_operations)
{
	char byte = 0;

	EXPECT_EQ(EINVAL, read(device, &byte, 1) < 0 ? errno : 0);
	EXPECT_EQ(EINVAL, write(device, &byte, 1) < 0 ? errno : 0);
	EXPECT_EQ(ESPIPE, lseek(device, 1, SEEK_SET) < 0 ? errno : 0);
}

TEST_F(errors, wait)
{
	struct request good = wait_on(&word, 0, 0);

	READS_ADDRESS(wait.word);
	ONLY_FLAGS(wait.flags, WORD_FLAGS | DEADLINE_FLAGS);
	REFUSED(EINVAL, wait.bitset, 0);
	REFUSED(EINVAL, wait.expected, 1ULL << 32);
}

TEST_F(errors, wait_any)
{
	struct tutex_wait_entry entries[] = { { .word = (uintptr_t)&word } };
	struct request good = wait_any(entries, 1);

	ONLY_FLAGS(wait_any.flags, DEADLINE_FLAGS);
	REFUSED(EINVAL, wait_any.n, 0);
	REFUSED(EINVAL, wait_any.n, TUTEX_WAIT_ANY_MAX + 1);
	REFUSED(EINVAL, wait_any.n, UINT32_MAX);
	REFUSED(EFAULT, wait_any.entries, (uintptr_t)forbidden - 8);
	REFUSED(EFAULT, wait_any.entries, KERNEL_ADDRESS);
}

TEST_F(errors, wait_any_entry)
{
	const uint64_t address = (uintptr_t)&word;
	const struct {
		int error;
		struct tutex_wait_entry entry;
	} bad[] = {
		{ EINVAL, { .word = address + 1 } },
		{ EINVAL, { .word = address, .pad = 1 } },
		{ EINVAL, { .word = address, .flags = TUTEX_TIMED } },
		{ EINVAL, { .word = address, .expected = 256, .flags = TUTEX_SIZE_8 } },
		{ EFAULT, { .word = KERNEL_ADDRESS } },
		{ EFAULT, { .word = (uintptr_t)forbidden } },
	};
	struct tutex_wait_entry entries[8];

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		for (size_t n = 1; n <= ARRAY_SIZE(entries); n++) {
			entries[n - 1] = bad[i].entry;
			EXPECT_EQ(-bad[i].error, issue(wait_any(entries, n)));
			entries[n - 1] = (struct tutex_wait_entry){ .word = address };
		}
	}
}

TEST_F(errors, wake)
{
	struct request good = wake(&word, 1, 0);

	CHECKS_ADDRESS(wake.word);
	ONLY_FLAGS(wake.flags, WORD_FLAGS);
	REFUSED(EINVAL, wake.count, -1);
	REFUSED(EINVAL, wake.bitset, 0);
	REFUSED(EINVAL, wake.pad, 1);
	EXPECT_EQ(-EFAULT, issue(wake(forbidden, 1, TUTEX_SHARED)));
	EXPECT_EQ(-EFAULT, issue(wake(NULL, 1, TUTEX_SHARED)));
	EXPECT_EQ(-EINVAL, raw_ioctl(device, TUTEX_IOC_WAKE_ONE, (char *)&word + 1));
	EXPECT_EQ(-EFAULT, raw_ioctl(device, TUTEX_IOC_WAKE_ONE, (void *)KERNEL_ADDRESS));
}

TEST_F(errors, wake_many)
{
	uint64_t batch[] = { (uintptr_t)&word, (uintptr_t)&other };
	struct request good = wake_many(batch, 2, 1, 0);

	ONLY_FLAGS(wake_many.flags, WORD_FLAGS);
	REFUSED(EINVAL, wake_many.count, -1);
	REFUSED(EINVAL, wake_many.pad, 1);
	REFUSED(EFAULT, wake_many.words, (uintptr_t)forbidden - 8);
	REFUSED(EFAULT, wake_many.words, KERNEL_ADDRESS);
	batch[1]++;
	EXPECT_EQ(-EINVAL, issue(good));
	batch[1] = KERNEL_ADDRESS;
	EXPECT_EQ(-EFAULT, issue(good));
}

TEST_F(errors, wake_op)
{
	struct request good = wake_op(&word, 1, &other, 1, 0);

	CHECKS_ADDRESS(wake_op.word);
	READS_ADDRESS(wake_op.op_word);
	REFUSED(EFAULT, wake_op.op_word, (uintptr_t)map(-1, PAGE, 0, PROT_READ, MAP_PRIVATE));
	ONLY_FLAGS(wake_op.flags, TUTEX_SHARED);
	REFUSED(EINVAL, wake_op.operation.op, TUTEX_OP_XOR + 1);
	REFUSED(EINVAL, wake_op.operation.cmp, TUTEX_CMP_GE + 1);
	REFUSED(EINVAL, wake_op.count, -1);
	REFUSED(EINVAL, wake_op.op_count, -1);
	REFUSED(EINVAL, wake_op.pad, 1);
}

TEST_F(errors, swap)
{
	struct request good = swap(&word, &other, 0, 0);

	CHECKS_ADDRESS(swap.wake_word);
	READS_ADDRESS(swap.wait.word);
	ONLY_FLAGS(swap.wait.flags, WORD_FLAGS | DEADLINE_FLAGS);
	REFUSED(EINVAL, swap.wait.bitset, 0);
	REFUSED(EINVAL, swap.restarted, 2);
	REFUSED(EINVAL, swap.pad, 1);
	EXPECT_EQ(-EINVAL, issue(until(good, -1, 0, 0)));
}

TEST_F(errors, requeue)
{
	struct request good = requeue(&word, &other, 1, 1, TUTEX_COMPARE);

	READS_ADDRESS(requeue.from);
	CHECKS_ADDRESS(requeue.to);
	ONLY_FLAGS(requeue.flags, WORD_FLAGS | TUTEX_COMPARE);
	REFUSED(EINVAL, requeue.wake_count, -1);
	REFUSED(EINVAL, requeue.move_count, -1);
	REFUSED(EINVAL, requeue.pad, 1);
	REFUSED(EINVAL, requeue.expected, 1ULL << 32);
	REFUSED(EAGAIN, requeue.expected, 1);
	good.args.requeue.flags = 0;
	REFUSED(EINVAL, requeue.expected, 1);
}

TEST_F(errors, watch)
{
	struct request good = watch(&other, 0, 0);

	READS_ADDRESS(wait.word);
	ONLY_FLAGS(wait.flags, WORD_FLAGS);
	REFUSED(EINVAL, wait.bitset, 0);
	EXPECT_EQ(-EINVAL, raw_ioctl(device, TUTEX_IOC_UNWATCH, &word));
}

TEST_F(errors, acquire)
{
	struct request good = acquire(&units, 0);

	READS_ADDRESS(acquire.word);
	ONLY_FLAGS(acquire.flags, TUTEX_SHARED | DEADLINE_FLAGS | TUTEX_LIFO);
	REFUSED(EINVAL, acquire.pad, 1);
	EXPECT_EQ(-EINVAL, issue(until(good, -1, 0, 0)));
}

TEST_F(errors, release)
{
	struct request good = release(&word, 0);

	READS_ADDRESS(word.word);
	ONLY_FLAGS(word.flags, TUTEX_SHARED | TUTEX_HANDOFF | TUTEX_POSTED);
	REFUSED(EINVAL, word.flags, TUTEX_HANDOFF | TUTEX_POSTED);
	REFUSED(EINVAL, word.pad, 1);
}

TEST_F(errors, waiters)
{
	struct request good = waiters(&word, 0);

	CHECKS_ADDRESS(word.word);
	ONLY_FLAGS(word.flags, WORD_FLAGS | TUTEX_SEMAPHORE);
	REFUSED(EINVAL, word.flags, TUTEX_SEMAPHORE | TUTEX_SIZE_8);
	REFUSED(EINVAL, word.pad, 1);
}

TEST_HARNESS_MAIN
