// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The mutex's narrowest races, each forced. The linker sends the library's sleeps through a
 * script, which acts for the other threads just before or just after the real sleep.
 */
#include "barging.h"

int __real_tutex_task_acquire(uint32_t *units, const struct timespec *deadline, unsigned int flags);
int __wrap_tutex_task_acquire(uint32_t *units, const struct timespec *deadline, unsigned int flags);

static struct lock *lock;
static struct call others[2];

/* Only this thread's sleeps are scripted. Each step happens once. */
static __thread struct {
	bool barge; /* the owner retakes the mutex until we starve; the steps come after that */
	void (*before_sleep)(void);
	void (*after_timeout)(void);
} script;

static void perform(void (**step)(void))
{
	void (*action)(void) = *step;

	*step = NULL;
	if (action)
		action();
}

int __wrap_tutex_task_acquire(uint32_t *units, const struct timespec *deadline, unsigned int flags)
{
	int err;

	if (script.barge && !mutex_has(lock, TUTEX_MUTEX_STARVING)) {
		nap(MILLISECOND);
		tutex_mutex_unlock(&lock->mutex);
		must(tutex_mutex_trylock(&lock->mutex));
		return __real_tutex_task_acquire(units, deadline, flags);
	}
	script.barge = false;

	perform(&script.before_sleep);
	err = __real_tutex_task_acquire(units, deadline, flags);
	if (err)
		perform(&script.after_timeout);
	return err;
}

static void owner_unlocks(void)
{
	tutex_mutex_unlock(&lock->mutex);
}

static void newcomer_overtakes(void)
{
	owner_unlocks();
	call_start(&others[0], lock_only, lock);
	call_finish(&others[0]);
}

static void newcomer_queues(void)
{
	queue_for_turn(&others[0], lock, 1);
}

FIXTURE_VARIANT(expiring)
{
	bool starving;
};

/* clang-format off */
FIXTURE(expiring) {};
FIXTURE_VARIANT_ADD(expiring, woken) { false };
FIXTURE_VARIANT_ADD(expiring, starving) { true };
/* clang-format on */

FIXTURE_SETUP(expiring)
{
	lock = lock_new_held(&mutex_kind, 0);
	script.barge = variant->starving;
}

/* Whoever has the mutex at the end unlocks it. Then no step is left, and no waiter counted. */
FIXTURE_TEARDOWN(expiring)
{
	EXPECT_FALSE(script.barge || script.before_sleep || script.after_timeout);
	tutex_mutex_unlock(&lock->mutex);
	EXPECT_TRUE(is_idle(lock));
}

TEST_F(expiring, unlock_just_before_the_sleep)
{
	script.before_sleep = owner_unlocks;
	EXPECT_EQ(0, tutex_mutex_timedlock(&lock->mutex, LONG_AGO, 0));
}

TEST_F(expiring, unlock_just_after_the_timeout)
{
	script.after_timeout = owner_unlocks;
	EXPECT_EQ(0, tutex_mutex_timedlock(&lock->mutex, LONG_AGO, 0));
}

TEST_F(expiring, unlock_after_the_withdrawal)
{
	EXPECT_EQ(-ETIMEDOUT, tutex_mutex_timedlock(&lock->mutex, LONG_AGO, 0));
	EXPECT_FALSE(mutex_has(lock, TUTEX_MUTEX_STARVING | TUTEX_MUTEX_WAITERS));
}

TEST_F(expiring, a_newcomer_takes_what_was_meant_for_it)
{
	script.after_timeout = newcomer_overtakes;
	EXPECT_EQ(-ETIMEDOUT, tutex_mutex_timedlock(&lock->mutex, LONG_AGO, 0));
}

TEST_F(expiring, the_next_in_line_is_still_served)
{
	script.before_sleep = newcomer_queues;
	EXPECT_EQ(-ETIMEDOUT, tutex_mutex_timedlock(&lock->mutex, LONG_AGO, 0));
	owner_unlocks();
	call_finish(&others[0]);
	tutex_mutex_lock(&lock->mutex);
}

static long unlock_once_both_sleep(void *unused)
{
	must(await_sleepers(lock, 2));
	return unlock_only(lock);
}

static void newcomer_queues_then_owner_unlocks(void)
{
	newcomer_queues();
	call_start(&others[1], unlock_once_both_sleep, NULL);
}

TEST(a_waiter_that_lost_goes_back_to_the_front)
{
	lock = lock_new_held(&mutex_kind, 0);
	script.barge = true;
	script.before_sleep = newcomer_queues_then_owner_unlocks;

	tutex_mutex_lock(&lock->mutex);
	EXPECT_EQ(0, lock->guarded);
	tutex_mutex_unlock(&lock->mutex);
	finish_all(others, 2);
	EXPECT_TRUE(is_idle(lock));
}

TEST_HARNESS_MAIN
