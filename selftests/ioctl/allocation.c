// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Fails each allocation and each copy of a call in turn, by the debug kernel's fault injection. */
#include "fixture.h"

#define FAILSLAB "/sys/kernel/debug/failslab"
#define MOST_STEPS 16

static uint32_t word;

/* Returns how many steps of @call fail for lack of memory. Each failure must be a clean one. */
static int fail_each_step(long (*call)(void), long usual)
{
	int control = open("/proc/thread-self/fail-nth", O_WRONLY), failures = 0;

	must(control >= 0);
	write_file(FAILSLAB "/ignore-gfp-wait", "N");
	write_file(FAILSLAB "/verbose", "0");
	must(call() == usual);

	for (int step = 1; step <= MOST_STEPS; step++) {
		char text[16];
		long result;

		must(write(control, text, snprintf(text, sizeof(text), "%d", step)) > 0);
		result = call();
		/* This write may itself be the step that fails, which disarms as well. */
		must(write(control, "0", 1) == 1 || errno == EFAULT);
		must(result == usual || result == -ENOMEM || result == -EFAULT);
		failures += result == -ENOMEM;
	}

	write_file(FAILSLAB "/ignore-gfp-wait", "Y");
	return failures;
}

static long wait_on_five(void)
{
	struct tutex_wait_entry entries[5] = {};

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		entries[i].word = (uintptr_t)&word;
	return issue(expired(wait_any(entries, ARRAY_SIZE(entries))));
}

TEST_F(tutex, wait_any)
{
	/* With so small a quota, a charge that is not refunded fails the next call. */
	write_file(MODULE_PARAMETERS "/user_waiters_max", "5");
	EXPECT_LE(2, fail_each_step(wait_on_five, -ETIMEDOUT));
	write_file(MODULE_PARAMETERS "/user_waiters_max", "65536");
}

static long wake_a_batch(void)
{
	uint64_t batch[] = { (uintptr_t)&word };

	return issue(wake_many(batch, 1, 1, 0));
}

TEST_F(tutex, wake_many)
{
	EXPECT_LE(1, fail_each_step(wake_a_batch, 0));
}

static long arm_and_disarm(void)
{
	return issue(watch(&word, 0, 0)) ?: raw_ioctl(device, TUTEX_IOC_UNWATCH, NULL);
}

TEST_F(tutex, watch)
{
	EXPECT_LE(1, fail_each_step(arm_and_disarm, 0));
}

static long open_and_close(void)
{
	int fd = open(TUTEX_DEVICE_PATH, O_RDWR);

	return fd < 0 ? -errno : close(fd);
}

TEST_F(tutex, open)
{
	EXPECT_LE(1, fail_each_step(open_and_close, 0));
}

TEST_HARNESS_MAIN
