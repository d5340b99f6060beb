// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The harness, on locks whose behaviour is known in advance. */
#include <math.h>
#include <tutex.h>

#include "../../tools/lib/measure/trial.h"
#include "kselftest_harness.h"

#define BRIEFLY (20 * MILLISECOND)

static void lose_every_other(struct guarded *guarded, struct load load, unsigned int turns)
{
	__atomic_add_fetch(&guarded->counter, turns / 2, __ATOMIC_RELAXED);
}

TEST(lost_updates_are_counted_exactly)
{
	struct lock_kind lossy = spin_kind;
	struct contended_result result;

	lossy.count = lose_every_other;
	result = try_contended(&lossy, 3, (struct load){ 0 }, BRIEFLY);
	EXPECT_LT(0, result.lost_updates);
	EXPECT_EQ(result.updates, 2 * result.lost_updates);
}

static void unlock_noisily(void *lock)
{
	spin_kind.unlock(lock);
	/* The library learns to skip a private wake that finds nobody, but never a shared one. */
	tutex_wake(lock, 1, TUTEX_SHARED);
	tutex_wait(lock, 2, NULL, 0);
}

static void do_nothing(void *argument)
{
}

/* A wait has two unlocks. On the device backend these are ioctls, and otherwise futex calls. */
TEST(the_library_and_the_kernel_count_alike)
{
	struct lock_kind noisy = spin_kind;
	double counted, by_seccomp;

	noisy.unlock = unlock_noisily;
	ASSERT_EQ(NULL, tutex_init());
	counted = try_short_wait(&noisy, BRIEFLY).kernel_entries;
	EXPECT_TRUE(counted == 4) TH_LOG("%f", counted);

	noisy.kernel_entries = NULL;
	by_seccomp = try_short_wait(&noisy, BRIEFLY).kernel_entries;
	if (!with_syscall_count(do_nothing, NULL)) {
		EXPECT_TRUE(isnan(by_seccomp));
		SKIP(return, "seccomp's notifications are not available");
	}
	/* Joining the threads adds two calls to the run, which may have had only one wait. */
	EXPECT_TRUE(by_seccomp >= 4 && by_seccomp <= 6) TH_LOG("%f", by_seccomp);
}

/* The polite task is the one that stands behind. It gets in only when the greedy one stops. */
static __thread bool is_polite;
static uint64_t greedy_locks;

static void become_polite(void)
{
	is_polite = true;
}

static void lock_unfairly(void *lock)
{
	uint64_t seen;

	if (!is_polite) {
		__atomic_add_fetch(&greedy_locks, 1, __ATOMIC_SEQ_CST);
		return;
	}
	do {
		seen = __atomic_load_n(&greedy_locks, __ATOMIC_SEQ_CST);
		thread_tasks.sleep(500 * MILLISECOND);
	} while (seen != __atomic_load_n(&greedy_locks, __ATOMIC_SEQ_CST));
}

TEST(starvation_is_seen_and_ended)
{
	struct lock_kind unfair = spin_kind;
	struct tasks tasks = thread_tasks;

	tasks.avoid_preempting = become_polite;
	unfair.tasks = &tasks;
	unfair.lock = lock_unfairly;
	unfair.unlock = do_nothing;

	struct greedy_result result = try_greedy(&unfair, GREED_SLEEPS, BRIEFLY);

	EXPECT_TRUE(result.starved);
	EXPECT_EQ(1, result.asks);
	EXPECT_LE(20, result.worst_overtaken);
	EXPECT_TRUE(result.worst_wait >= BRIEFLY);
}

/* A ticket lock serves in order, so only an ask that is held up on its way can be overtaken. */
static void take_ticket(void *lock)
{
	uint32_t *next = lock, *serving = next + 1;
	uint32_t mine = __atomic_fetch_add(next, 1, __ATOMIC_RELAXED);

	while (__atomic_load_n(serving, __ATOMIC_ACQUIRE) != mine)
		thread_tasks.sleep(10 * MICROSECOND);
}

static void serve_next(void *lock)
{
	__atomic_fetch_add((uint32_t *)lock + 1, 1, __ATOMIC_RELEASE);
}

TEST(a_fair_lock_is_not_blamed)
{
	struct lock_kind fair = spin_kind;

	fair.lock = take_ticket;
	fair.unlock = serve_next;
	for (enum greed greed = GREED_COMPUTES; greed <= GREED_SLEEPS; greed++) {
		struct greedy_result result = try_greedy(&fair, greed, 300 * MILLISECOND);

		EXPECT_FALSE(result.starved);
		EXPECT_GE(1, result.median_overtaken);
	}
}

TEST_HARNESS_MAIN
