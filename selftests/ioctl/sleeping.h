/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The fixture "sleeping" runs each case once for each of the four ioctls that sleep. */
#ifndef TUTEX_SELFTESTS_SLEEPING_H
#define TUTEX_SELFTESTS_SLEEPING_H

#include "kselftest_harness.h"
#include "setup.h"

static struct request by_wait(const void *word, unsigned int flags)
{
	return wait_on(word, 0, flags);
}

static struct request by_wait_any(const void *word, unsigned int flags)
{
	static struct tutex_wait_entry entries[64];
	static unsigned int used;

	must(used < ARRAY_SIZE(entries));
	entries[used] = (struct tutex_wait_entry){ .word = (uintptr_t)word, .flags = flags };
	return wait_any(&entries[used++], 1);
}

static struct request by_swap(const void *word, unsigned int flags)
{
	static uint32_t unwatched;

	return swap(&unwatched, word, 0, flags);
}

static struct request wake_first(const void *word, unsigned int flags)
{
	return wake(word, 1, flags);
}

FIXTURE_VARIANT(sleeping)
{
	struct request (*sleep)(const void *word, unsigned int flags); /* while it holds 0 */
	struct request (*wake)(const void *word, unsigned int flags);
	unsigned int table; /* the flag for TUTEX_IOC_WAITERS */
};

FIXTURE(sleeping)
{
	char unused;
};

FIXTURE_SETUP(sleeping)
{
	device = open_device();
}

FIXTURE_TEARDOWN(sleeping)
{
	EXPECT_TRUE(closing_empties_tables());
}

/* clang-format off */
FIXTURE_VARIANT_ADD(sleeping, wait) { by_wait, wake_first, 0 };
FIXTURE_VARIANT_ADD(sleeping, wait_any) { by_wait_any, wake_first, 0 };
FIXTURE_VARIANT_ADD(sleeping, swap) { by_swap, wake_first, 0 };
FIXTURE_VARIANT_ADD(sleeping, acquire) { acquire, release, TUTEX_SEMAPHORE };
/* clang-format on */

#endif /* TUTEX_SELFTESTS_SLEEPING_H */
