// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_INFO and TUTEX_IOC_STATS. Nothing else may be using the module. */
#include "fixture.h"

/* Since the last check, the counters named have changed by so much, and no others have. */
#define CHANGED(...) EXPECT_TRUE(changed_by((struct tutex_stats){ __VA_ARGS__ }))
#define BY(name, change) .value[TUTEX_STAT_##name] = (change)

static struct tutex_stats last;
static uint32_t word = 1, other = 1;
static struct waiter waiter;

static void start_counting(void)
{
	/* Writing brings their page in, so that no call needs a retry. */
	__atomic_store_n(&word, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&other, 0, __ATOMIC_RELAXED);
	must(raw_ioctl(device, TUTEX_IOC_STATS, &last) == 0);
}

static bool changed_by(struct tutex_stats wanted)
{
	struct tutex_stats before = last;
	bool same = true;

	must(raw_ioctl(device, TUTEX_IOC_STATS, &last) == 0);
	for (size_t i = 0; i < ARRAY_SIZE(last.value); i++) {
		long long change = last.value[i] - before.value[i];

		if (change != (long long)wanted.value[i]) {
			fprintf(stderr, "# counter %zu changed by %lld\n", i, change);
			same = false;
		}
	}
	return same;
}

TEST_F(tutex, info_gives_the_defaults)
{
	struct tutex_info info = module_info();

	EXPECT_EQ(TUTEX_ABI_VERSION, info.abi_version);
	EXPECT_EQ(0, info.features & ~TUTEX_FEATURE_CPU_HANDOVER);
	EXPECT_EQ(65536, info.buckets);
	EXPECT_EQ(65536, info.user_waiters_max);
}

TEST_F(tutex, spare_counters_are_zero)
{
	memset(&last, 0xff, sizeof(last));
	start_counting();
	for (size_t i = TUTEX_STAT_COUNT; i < ARRAY_SIZE(last.value); i++)
		EXPECT_EQ(0, last.value[i]);
}

TEST_F(tutex, waits)
{
	start_counting();
	issue(wait_on(&word, 1, 0));
	CHANGED(BY(WAITS, 1), BY(MISMATCHES, 1));
	issue(expired(wait_on(&word, 0, 0)));
	CHANGED(BY(WAITS, 1), BY(TIMEOUTS, 1));
	issue(wait_on(map_shared(-1), 1, 0));
	CHANGED(BY(WAITS, 1), BY(MISMATCHES, 1), BY(RETRIES, 1));

	catch_signal(SIGUSR1, 0);
	park(&waiter, wait_on(&word, 0, 0));
	CHANGED(BY(WAITERS, 1));
	pthread_kill(waiter.call.thread, SIGUSR1);
	finish(&waiter);
	CHANGED(BY(WAITS, 1), BY(INTERRUPTS, 1), BY(WAITERS, -1));
}

TEST_F(tutex, wakes)
{
	uint64_t batch[] = { (uintptr_t)&word, (uintptr_t)&other };

	start_counting();
	issue(wake(&word, 1, 0));
	CHANGED(BY(WAKES, 1));
	issue(watch(&word, 0, 0));
	CHANGED(BY(WATCHES, 1), BY(WAITERS, 1));
	issue(requeue(&word, &other, 0, 1, 0));
	CHANGED(BY(REQUEUES, 1), BY(REQUEUED, 1));
	issue(wake_many(batch, 2, 1, 0));
	CHANGED(BY(WAKES, 2), BY(WOKEN, 1), BY(WAITERS, -1));
	issue(expired(swap(&other, &word, 0, 0)));
	CHANGED(BY(SWAPS, 1), BY(WAKES, 1), BY(WAITS, 1), BY(TIMEOUTS, 1));
}

TEST_F(tutex, semaphores)
{
	start_counting();
	issue(release(&word, 0));
	issue(acquire(&word, 0));
	CHANGED(BY(SEMA_RELEASES, 1), BY(SEMA_ACQUIRES, 1));
	park(&waiter, acquire(&word, 0));
	ASSERT_TRUE(eventually(is_asleep(waiter.call.tid)));
	CHANGED(BY(SEMA_ACQUIRES, 1), BY(SEMA_SLEEPS, 1), BY(SEMA_WAITERS, 1));
	issue(release(&word, TUTEX_HANDOFF));
	finish(&waiter);
	CHANGED(BY(SEMA_RELEASES, 1), BY(SEMA_HANDOFFS, 1), BY(SEMA_WAITERS, -1));
}

TEST_HARNESS_MAIN
