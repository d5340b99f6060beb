// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* futex(2) and futex_waitv(2), down to their quirks. */
#include "common.h"

#define PRIVATE FUTEX_PRIVATE_FLAG
#define ANY FUTEX_BITSET_MATCH_ANY

static uint32_t word, other;

static long wait_on(void *address)
{
	return futex(address, FUTEX_WAIT | PRIVATE, 0, 0, NULL, 0);
}

static long wake(void *address, int count)
{
	return futex(address, FUTEX_WAKE | PRIVATE, count, 0, NULL, 0);
}

static long waitv(const void *vector, unsigned int n, const struct timespec *deadline)
{
	return or_errno(syscall(SYS_futex_waitv, vector, n, 0, deadline, CLOCK_MONOTONIC));
}

static void park(struct call *calls, int n, uint32_t *address)
{
	for (int i = 0; i < n; i++)
		call_until_asleep(&calls[i], wait_on, address);
}

static void finish_all(struct call *calls, int n)
{
	for (int i = 0; i < n; i++)
		must(!call_finish(&calls[i]));
}

TEST(a_count_below_one_wakes_one)
{
	struct call calls[4];

	park(calls, 4, &word);
	EXPECT_EQ(1, wake(&word, 0));
	EXPECT_EQ(1, wake(&word, -7));
	EXPECT_EQ(0, futex(&word, FUTEX_WAKE, 1, 0, NULL, 0));
	EXPECT_EQ(2, wake(&word, INT_MAX));
	finish_all(calls, 4);
}

TEST(timeouts)
{
	struct timespec span = { .tv_nsec = 5 * MILLISECOND };
	struct timespec then = deadline_in(CLOCK_MONOTONIC, span.tv_nsec);

	EXPECT_EQ(-ETIMEDOUT, futex(&word, FUTEX_WAIT, 0, (long)&span, NULL, 0));
	EXPECT_TRUE(has_passed(CLOCK_MONOTONIC, then));

	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		int op = FUTEX_WAIT_BITSET | (clock == CLOCK_REALTIME ? FUTEX_CLOCK_REALTIME : 0);

		then = deadline_in(clock, span.tv_nsec);
		EXPECT_EQ(-ETIMEDOUT, futex(&word, op, 0, (long)&then, NULL, ANY));
		EXPECT_TRUE(has_passed(clock, then));
	}
}

static long wait_for_ages(void *address)
{
	static const struct timespec ages = { .tv_sec = LONG_MAX, .tv_nsec = SECOND - 1 };

	return futex(address, FUTEX_WAIT | PRIVATE, 0, (long)&ages, NULL, 0);
}

static long waitv_for_an_hour(void *address)
{
	struct futex_waitv vector[] = {
		{ .uaddr = (uintptr_t)&other, .flags = FUTEX_32 },
		{ .uaddr = (uintptr_t)address, .flags = FUTEX_32 | PRIVATE },
	};
	struct timespec later = deadline_in(CLOCK_MONOTONIC, 3600 * SECOND);

	return waitv(vector, 2, &later);
}

/* Returns the result of a wait that got a signal and then, if it went on, a wake. */
static long after_signal(long (*wait)(void *), int flags)
{
	unsigned int caught = signals_caught();
	struct call call;

	catch_signal(SIGUSR1, flags);
	call_until_asleep(&call, wait, &word);
	pthread_kill(call.thread, SIGUSR1);
	must(eventually(signals_caught() > caught));
	must(eventually(call_returned(&call) || wake(&word, 1)));
	return call_finish(&call);
}

TEST(signals)
{
	EXPECT_EQ(-EINTR, after_signal(wait_on, 0));
	EXPECT_EQ(0, after_signal(wait_on, SA_RESTART));
	EXPECT_EQ(-EINTR, after_signal(wait_for_ages, SA_RESTART));
	EXPECT_EQ(-EINTR, after_signal(waitv_for_an_hour, 0));
	EXPECT_EQ(1, after_signal(waitv_for_an_hour, SA_RESTART));
}

TEST(requeue)
{
	struct call calls[4];

	park(calls, 4, &word);
	EXPECT_EQ(-EAGAIN, futex(&word, FUTEX_CMP_REQUEUE | PRIVATE, 1, 1, &other, 9));
	EXPECT_EQ(0, futex(&word, FUTEX_REQUEUE | PRIVATE, 0, 0, &other, 9));
	EXPECT_EQ(3, futex(&word, FUTEX_CMP_REQUEUE | PRIVATE, 1, 2, &other, 0));
	EXPECT_EQ(2, wake(&other, INT_MAX));
	EXPECT_EQ(1, wake(&word, INT_MAX));
	finish_all(calls, 4);
}

TEST(wake_op)
{
	struct call calls[4];

	park(calls, 2, &word);
	park(calls + 2, 2, &other);
	EXPECT_EQ(1, futex(&word, FUTEX_WAKE_OP | PRIVATE, 0, 0, &other,
			   FUTEX_OP(FUTEX_OP_ADD, -3, FUTEX_OP_CMP_LT, -1)));
	EXPECT_EQ(-3, (int)other);
	EXPECT_EQ(2, futex(&word, FUTEX_WAKE_OP | PRIVATE, 0, 0, &other,
			   FUTEX_OP((unsigned int)FUTEX_OP_OPARG_SHIFT, 31, FUTEX_OP_CMP_LT, -1)));
	EXPECT_EQ(1U << 31, other);
	EXPECT_EQ(1, wake(&other, INT_MAX));
	finish_all(calls, 4);
}

TEST(a_bad_pointer_is_an_error)
{
	char *pages = shared_memory(2 * PAGE);
	long straddling = (long)(pages + PAGE - sizeof(long));

	munmap(pages + PAGE, PAGE);
	EXPECT_EQ(-EFAULT, futex(&word, FUTEX_WAIT, 0, straddling, NULL, 0));
	EXPECT_EQ(-EFAULT, futex(&word, FUTEX_WAIT, 0, 8, NULL, 0));
	EXPECT_EQ(-EFAULT, waitv((void *)straddling, 1, NULL));
	EXPECT_EQ(-EINVAL, waitv(NULL, 1, NULL));
}

TEST(errno_survives_success)
{
	int after;

	errno = EDOM;
	syscall(SYS_futex, &word, FUTEX_WAKE, 1);
	after = errno;
	EXPECT_EQ(EDOM, after);
}

TEST_HARNESS_MAIN
