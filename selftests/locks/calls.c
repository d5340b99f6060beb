// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The raw calls. Both backends pass the same cases, but for what futex(2) cannot do. */
#include <poll.h>

#include "helpers.h"

#define UNKNOWN_FLAG 0x8000U
#define MISALIGNED ((uint32_t *)((char *)words + 1))
#define KERNEL_ADDRESS ((uint32_t *)-4096L)

static uint32_t words[4] __attribute__((aligned(8)));

static long wait_forever(void *word)
{
	return tutex_wait(word, 0, NULL, 0);
}

static void sleep_on(struct call *calls, int count, uint32_t *word)
{
	start_all(calls, count, wait_forever, word);
	must(await_queue(word, 0, count));
}

static int if_on_device(int result)
{
	return on_device() ? result : -EOPNOTSUPP;
}

TEST(wait_compares_and_times_out)
{
	EXPECT_EQ(-EAGAIN, tutex_wait(words, 1, NULL, 0));
	EXPECT_EQ(-ETIMEDOUT, tutex_wait(words, 0, LONG_AGO, 0));
	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec deadline = deadline_in(clock, 3 * MILLISECOND);

		EXPECT_EQ(-ETIMEDOUT, tutex_wait(words, 0, &deadline, clock_flag(clock)));
		EXPECT_TRUE(has_passed(clock, deadline));
	}

	words[0] = UINT32_MAX;
	EXPECT_EQ(-ETIMEDOUT, tutex_wait(words, UINT32_MAX, LONG_AGO, 0));
	EXPECT_EQ(-ETIMEDOUT, tutex_wait(words, -1, LONG_AGO, 0));
}

TEST(wake_takes_the_oldest_and_counts_them)
{
	struct call oldest, others[3];

	EXPECT_EQ(0, tutex_wake(words, 1, 0));
	sleep_on(&oldest, 1, words);
	start_all(others, 3, wait_forever, words);
	ASSERT_TRUE(await_queue(words, 0, 4));

	EXPECT_EQ(0, tutex_wake(words, 0, 0));
	EXPECT_EQ(1, tutex_wake(words, 1, 0));
	EXPECT_EQ(0, call_finish(&oldest));
	EXPECT_EQ(2, tutex_wake(words, 2, 0));
	EXPECT_EQ(1, tutex_wake(words, TUTEX_WAKE_ALL, 0));
	EXPECT_EQ(0, finish_all(others, 3));
}

static long wait_for_bit_two(void *word)
{
	return tutex_wait_bitset(word, 0, 2, NEVER, 0);
}

TEST(bitsets_must_overlap)
{
	struct call waiter;

	call_start(&waiter, wait_for_bit_two, words);
	ASSERT_TRUE(await_queue(words, 0, 1));
	EXPECT_EQ(0, tutex_wake_bitset(words, 1, ~2U, 0));
	EXPECT_EQ(1, tutex_wake_bitset(words, 1, 3, 0));
	EXPECT_EQ(0, call_finish(&waiter));
}

TEST(wake_many_wakes_all_or_with_a_bad_address_none)
{
	const void *batch[] = { &words[0], &words[1], &words[2], KERNEL_ADDRESS };
	struct call waiters[3];

	sleep_on(&waiters[0], 2, &words[0]);
	sleep_on(&waiters[2], 1, &words[2]);
	EXPECT_EQ(-EFAULT, tutex_wake_many(batch, 4, 1, 0));
	batch[3] = MISALIGNED;
	EXPECT_EQ(-EINVAL, tutex_wake_many(batch, 4, 1, 0));
	EXPECT_EQ(0, tutex_wake_many(batch, 0, 1, 0));
	EXPECT_EQ(0, tutex_wake_many(batch, 3, 0, 0));

	EXPECT_EQ(2, tutex_wake_many(batch, 3, 1, 0));
	EXPECT_EQ(1, tutex_wake_many(batch, 3, TUTEX_WAKE_ALL, 0));
	EXPECT_EQ(0, finish_all(waiters, 3));
}

static long swap_forever(void *unused)
{
	return tutex_swap(&words[0], &words[1], 0, NULL, 0);
}

TEST(swap_wakes_then_waits)
{
	struct call waiter, swapper;

	sleep_on(&waiter, 1, &words[0]);
	EXPECT_EQ(-EFAULT, tutex_swap(&words[0], NULL, 0, NULL, 0));
	EXPECT_EQ(1, tutex_waiters(&words[0], 0));
	EXPECT_EQ(-EAGAIN, tutex_swap(&words[0], &words[1], 1, NULL, 0));
	EXPECT_EQ(0, call_finish(&waiter));

	sleep_on(&waiter, 1, &words[0]);
	call_start(&swapper, swap_forever, NULL);
	EXPECT_EQ(0, call_finish(&waiter));
	ASSERT_TRUE(await_queue(&words[1], 0, 1));
	EXPECT_EQ(1, tutex_wake(&words[1], 1, 0));
	EXPECT_EQ(0, call_finish(&swapper));
	EXPECT_EQ(-ETIMEDOUT, tutex_swap(&words[0], &words[1], 0, LONG_AGO, 0));
}

static long wait_on_all_words(void *deadline)
{
	struct tutex_wait_entry entries[ARRAY_SIZE(words)] = {};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		entries[i].word = (uintptr_t)&words[i];
	return tutex_wait_any(entries, ARRAY_SIZE(words), deadline, 0);
}

TEST(wait_any_names_the_word)
{
	struct call waiter;

	call_start(&waiter, wait_on_all_words, NULL);
	ASSERT_TRUE(await_queue(&words[3], 0, 1));
	EXPECT_EQ(1, tutex_wake(&words[2], 1, 0));
	EXPECT_EQ(2, call_finish(&waiter));

	EXPECT_EQ(-ETIMEDOUT, wait_on_all_words((void *)LONG_AGO));
	words[3] = 1;
	EXPECT_EQ(-EAGAIN, wait_on_all_words(NULL));
}

TEST(requeue_wakes_some_and_moves_others)
{
	struct call waiters[5];

	sleep_on(waiters, 5, &words[0]);
	EXPECT_EQ(-EAGAIN, tutex_cmp_requeue(&words[0], 1, &words[1], 1, 1, 0));
	EXPECT_EQ(3, tutex_cmp_requeue(&words[0], 0, &words[1], 1, 2, 0));
	EXPECT_EQ(1, tutex_requeue(&words[0], &words[1], 0, 1, 0));
	EXPECT_EQ(1, tutex_wake(&words[0], TUTEX_WAKE_ALL, 0));
	EXPECT_EQ(3, tutex_wake(&words[1], TUTEX_WAKE_ALL, 0));
	EXPECT_EQ(0, finish_all(waiters, 5));
}

/* Adds @operand to the second word, whose waiters are woken if it held 5. */
static int add_and_wake(int count, int operand, int op_count)
{
	const struct tutex_operation add = { TUTEX_OP_ADD, operand, TUTEX_CMP_EQ, 5 };

	return tutex_wake_op(&words[0], count, &words[1], op_count, add, 0);
}

TEST(wake_op_changes_a_word_and_wakes_on_two)
{
	struct call waiters[3];

	sleep_on(&waiters[0], 2, &words[0]);
	sleep_on(&waiters[2], 1, &words[1]);
	EXPECT_EQ(0, add_and_wake(0, -1, 1));
	EXPECT_EQ(1, add_and_wake(1, 6, 1));
	EXPECT_EQ(2, add_and_wake(1, 1 << 20, 1));
	EXPECT_EQ(5U + (1 << 20), words[1]);
	EXPECT_EQ(0, finish_all(waiters, 3));
}

static long acquire_forever(void *word)
{
	return tutex_semacquire(word, NULL, 0);
}

TEST(semaphore_on_a_bare_word)
{
	struct call waiter;

	EXPECT_EQ(0, tutex_semrelease(words, 0));
	EXPECT_EQ(0, tutex_semrelease(words, TUTEX_HANDOFF));
	EXPECT_EQ(2U, words[0]);
	EXPECT_EQ(0, tutex_semacquire(words, NULL, 0));
	EXPECT_EQ(0, tutex_semacquire(words, LONG_AGO, TUTEX_LIFO));
	EXPECT_EQ(-ETIMEDOUT, tutex_semacquire(words, LONG_AGO, 0));

	for (unsigned int manner = 0; manner <= TUTEX_HANDOFF; manner += TUTEX_HANDOFF) {
		call_start(&waiter, acquire_forever, words);
		ASSERT_TRUE(await_queue(words, TUTEX_SEMAPHORE, 1));
		EXPECT_EQ(0, tutex_wake(words, 1, 0));
		EXPECT_EQ(1, tutex_semrelease(words, manner));
		EXPECT_EQ(0, call_finish(&waiter));
		EXPECT_EQ(0U, words[0]);
	}

	words[0] = TUTEX_SEMA_MAX;
	EXPECT_EQ(-EOVERFLOW, tutex_semrelease(words, 0));
}

static long wait_shared(void *word)
{
	return tutex_wait(word, 0, NULL, TUTEX_SHARED) ?:
							 tutex_semacquire(word, NULL, TUTEX_SHARED);
}

TEST(only_shared_calls_reach_another_process)
{
	uint32_t *word = shared_memory(sizeof(*word));
	pid_t child = child_start(wait_shared, word);

	ASSERT_TRUE(await_queue(word, TUTEX_SHARED, 1));
	EXPECT_EQ(0, tutex_wake(word, 1, 0));
	EXPECT_EQ(1, tutex_wake(word, 1, TUTEX_SHARED));
	ASSERT_TRUE(await_queue(word, TUTEX_SHARED | TUTEX_SEMAPHORE, 1));
	EXPECT_EQ(1, tutex_semrelease(word, TUTEX_SHARED));
	EXPECT_EQ(0, child_finish(child));
}

TEST(a_signal_ends_a_wait)
{
	struct call waiter;

	sleep_on(&waiter, 1, words);
	interrupt(&waiter, 0);
	EXPECT_EQ(-EINTR, call_finish(&waiter));

	call_start(&waiter, acquire_forever, words);
	ASSERT_TRUE(await_queue(words, TUTEX_SEMAPHORE, 1));
	interrupt(&waiter, 0);
	EXPECT_EQ(-EINTR, call_finish(&waiter));
	EXPECT_EQ(0, tutex_waiters(words, TUTEX_SEMAPHORE));
}

TEST(bad_arguments_are_refused_and_errno_is_left_alone)
{
	const struct tutex_wait_entry entry = { .word = (uintptr_t)words };
	const struct tutex_operation unknown = { .op = TUTEX_OP_XOR + 1 };
	const void *batch[] = { words };

	errno = EDOM;
	EXPECT_EQ(-EINVAL, tutex_wait(words, 0, NULL, UNKNOWN_FLAG));
	EXPECT_EQ(-EINVAL, tutex_wait(words, 1ULL << 32, NULL, 0));
	EXPECT_EQ(-EINVAL, tutex_wait(words, 0, MALFORMED, 0));
	EXPECT_EQ(-EINVAL, tutex_wait_bitset(words, 0, 0, NULL, 0));
	EXPECT_EQ(-EINVAL, tutex_wait_any(&entry, 0, NULL, 0));
	EXPECT_EQ(-EINVAL, tutex_wait_any(&entry, TUTEX_WAIT_ANY_MAX + 1, NULL, 0));
	EXPECT_EQ(-EINVAL, tutex_wait_any(&entry, (1ULL << 32) + 1, NULL, 0));
	EXPECT_EQ(-EINVAL, tutex_wake(words, -1, 0));
	EXPECT_EQ(-EINVAL, tutex_wake_bitset(words, 1, 0, 0));
	EXPECT_EQ(-E2BIG, tutex_wake_many(batch, TUTEX_WAKE_MANY_MAX + 1, 1, 0));
	EXPECT_EQ(-EINVAL, tutex_swap(words, words, 0, MALFORMED, 0));
	EXPECT_EQ(-EINVAL, tutex_requeue(words, &words[1], 0, -1, 0));
	EXPECT_EQ(-EINVAL, tutex_requeue(words, &words[1], 0, 1, TUTEX_COMPARE));
	EXPECT_EQ(-EINVAL, tutex_wake_op(words, 1, &words[1], 1, unknown, 0));
	EXPECT_EQ(-EINVAL, tutex_semacquire(words, MALFORMED, 0));
	EXPECT_EQ(-EINVAL, tutex_semrelease(words, TUTEX_HANDOFF | TUTEX_POSTED));
	EXPECT_EQ(-EINVAL, tutex_waiters(words, UNKNOWN_FLAG));
	EXPECT_EQ(EDOM, errno);
}

TEST(bad_addresses_are_refused_and_errno_is_left_alone)
{
	uint32_t *read_only = shared_memory(sizeof(*read_only));
	uint32_t *const bad[] = { MISALIGNED, KERNEL_ADDRESS };
	const struct tutex_operation set = {};

	ASSERT_EQ(0, mprotect(read_only, sizeof(*read_only), PROT_READ));
	errno = EDOM;
	for (int i = 0; i < 2; i++) {
		int err = i ? -EFAULT : -EINVAL;

		EXPECT_EQ(err, tutex_wait(bad[i], 0, NULL, 0));
		EXPECT_EQ(err, tutex_wake(bad[i], 1, 0));
		EXPECT_EQ(err, tutex_wake(bad[i], 0, 0));
		EXPECT_EQ(err, tutex_swap(bad[i], words, 0, NULL, 0));
		EXPECT_EQ(err, tutex_requeue(words, bad[i], 1, 1, 0));
		EXPECT_EQ(err, tutex_wake_op(words, 1, bad[i], 1, set, 0));
		EXPECT_EQ(err, tutex_semacquire(bad[i], NULL, 0));
		EXPECT_EQ(err, tutex_semrelease(bad[i], 0));
		EXPECT_EQ(err, tutex_waiters(bad[i], TUTEX_SEMAPHORE));
	}
	EXPECT_EQ(-EFAULT, tutex_wait(NULL, 0, NULL, 0));
	EXPECT_EQ(-EFAULT, tutex_wait_any(NULL, 1, NULL, 0));
	EXPECT_EQ(-EFAULT, tutex_wake_many(NULL, 1, 1, 0));
	EXPECT_EQ(-EFAULT, tutex_semacquire(read_only, NULL, 0));
	EXPECT_EQ(-EFAULT, tutex_semrelease(read_only, 0));
	EXPECT_EQ(EDOM, errno);
}

TEST(other_sizes_and_wide_operands_need_the_device)
{
	for (unsigned int size = TUTEX_SIZE_8; size <= TUTEX_SIZE_64; size++) {
		const struct tutex_wait_entry entry = { .word = (uintptr_t)words, .flags = size };
		const void *batch[] = { words };

		EXPECT_EQ(if_on_device(-ETIMEDOUT), tutex_wait(words, 0, LONG_AGO, size));
		EXPECT_EQ(if_on_device(-EAGAIN), tutex_wait(words, -1, NULL, size));
		EXPECT_EQ(if_on_device(-ETIMEDOUT), tutex_wait_any(&entry, 1, LONG_AGO, 0));
		EXPECT_EQ(if_on_device(0), tutex_wake(words, 1, size));
		EXPECT_EQ(if_on_device(0), tutex_wake_many(batch, 1, 1, size));
		EXPECT_EQ(if_on_device(-EAGAIN), tutex_swap(words, &words[2], 1, NULL, size));
		EXPECT_EQ(if_on_device(0), tutex_requeue(words, &words[2], 1, 1, size));
	}

	EXPECT_EQ(if_on_device(0), add_and_wake(1, 5000, 1));
	EXPECT_EQ(if_on_device(0), add_and_wake(1, 1, 0));
	EXPECT_EQ(on_device() ? 5001U : 0, words[1]);
}

TEST(info_and_counters_need_the_device)
{
	struct tutex_stats before = {}, after = {};
	struct tutex_info info = {};

	EXPECT_EQ(if_on_device(0), tutex_get_info(&info));
	EXPECT_EQ(on_device() ? TUTEX_ABI_VERSION : 0U, info.abi_version);

	EXPECT_EQ(if_on_device(0), tutex_get_stats(&before));
	tutex_wait(words, 0, LONG_AGO, 0);
	EXPECT_EQ(if_on_device(0), tutex_get_stats(&after));
	EXPECT_EQ(on_device(), after.value[TUTEX_STAT_WAITS] > before.value[TUTEX_STAT_WAITS]);
}

TEST(a_watch_needs_the_device)
{
	struct pollfd watch = { .fd = tutex_watch_open(), .events = POLLIN };

	EXPECT_EQ(if_on_device(-EAGAIN), tutex_watch_arm(watch.fd, words, 1, 0));
	EXPECT_EQ(if_on_device(0), tutex_watch_arm(watch.fd, words, 0, 0));
	if (on_device()) {
		EXPECT_EQ(0, poll(&watch, 1, 0));
		EXPECT_EQ(1, tutex_wake(words, 1, 0));
		EXPECT_EQ(1, poll(&watch, 1, 0));
	} else {
		EXPECT_EQ(-EOPNOTSUPP, watch.fd);
	}
	EXPECT_EQ(if_on_device(1), tutex_watch_disarm(watch.fd));
}

TEST_HARNESS_MAIN
