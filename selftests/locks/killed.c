// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A process that waits for a shared lock is killed, and the other waiters must
 * go on. The linker lets the test kill it at the worst time: just after a wakeup.
 */
#include <linux/futex.h>

#include "../../userlib/backend/syscall.h"
#include "barging.h"
#include "each_kind.h"

typeof(tutex_syscall) __real_tutex_syscall, __wrap_tutex_syscall;

static bool die_when_woken, die_after_timeout;

long __wrap_tutex_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	static bool timed_out;
	long ret = timed_out ? raise(SIGKILL) : __real_tutex_syscall(number, a, b, c, d, e, f);
	bool waited = number == SYS_ioctl ? b == TUTEX_IOC_WAIT :
					    number == SYS_futex && b == FUTEX_WAIT_BITSET;

	if (die_when_woken && waited && !ret)
		raise(SIGKILL);
	timed_out = die_after_timeout && ret == -ETIMEDOUT;
	return ret;
}

static pid_t start_victim(long (*function)(void *), void *argument)
{
	pid_t victim;

	die_when_woken = true;
	victim = child_start(function, argument);
	die_when_woken = false;
	return victim;
}

TEST_F(each, the_first_waiter_dies_as_it_wakes)
{
	struct lock *lock = lock_new_held(variant->kind, TUTEX_SHARED);
	/* The module takes a unit for its waiter, so there it cannot die between those two steps. */
	bool can_die = !on_device() || variant->kind->init != sema_init;
	pid_t victim = start_victim(take_one_turn, lock), other;

	ASSERT_TRUE(await_sleepers(lock, 1));
	other = child_start(take_one_turn, lock);
	ASSERT_TRUE(await_sleepers(lock, 2));

	variant->kind->unlock(lock);
	EXPECT_EQ(can_die ? -SIGKILL : 0, child_finish(victim));
	EXPECT_EQ(0, child_finish(other));
	EXPECT_EQ(can_die ? 1 : 2, lock->guarded);
}

TEST_F(each, the_first_waiter_dies_in_its_sleep)
{
	struct lock *lock = lock_new_held(variant->kind, TUTEX_SHARED);
	pid_t victim = child_start(take_one_turn, lock), other;

	ASSERT_TRUE(await_sleepers(lock, 1));
	other = child_start(take_one_turn, lock);
	ASSERT_TRUE(await_sleepers(lock, 2));
	kill(victim, SIGKILL);
	ASSERT_EQ(-SIGKILL, child_finish(victim));

	variant->kind->unlock(lock);
	EXPECT_EQ(0, child_finish(other));
	EXPECT_TRUE(variant->kind->trylock(lock));
}

static long time_out_and_die(void *argument)
{
	struct lock *lock = argument;

	die_after_timeout = true;
	return lock->kind->timedlock(lock, LONG_AGO, 0) != -ETIMEDOUT;
}

/* It is killed at its next system call, if it makes one. */
TEST_F(each, a_waiter_dies_as_it_gives_up)
{
	struct lock *lock = lock_new_held(variant->kind, TUTEX_SHARED);
	pid_t other = child_start(take_one_turn, lock);

	ASSERT_TRUE(await_sleepers(lock, 1));
	EXPECT_GE(0, child_finish(child_start(time_out_and_die, lock)));
	variant->kind->unlock(lock);
	EXPECT_EQ(0, child_finish(other));
}

TEST(a_starving_waiter_dies_before_its_handoff)
{
	struct lock *lock = lock_new_held(&mutex_kind, TUTEX_SHARED);
	pid_t victim = child_start(take_one_turn, lock);

	/* Each wakeup that does not give it the mutex brings it nearer to starving. */
	while (!mutex_has(lock, TUTEX_MUTEX_STARVING)) {
		nap(TURN);
		tutex_wake(&lock->mutex.half.state, 1, TUTEX_SHARED);
	}
	kill(victim, SIGKILL);
	ASSERT_EQ(-SIGKILL, child_finish(victim));

	unlock_only(lock);
	ASSERT_TRUE(mutex_has(lock, TUTEX_MUTEX_HANDED));
	take_one_turn(lock);
	EXPECT_TRUE(is_idle(lock));
}

struct monitor {
	tutex_mutex_t mutex;
	tutex_cond_t cond;
};

static struct monitor *monitor;

static long wait_once(void *unused)
{
	tutex_mutex_lock(&monitor->mutex);
	tutex_cond_wait(&monitor->cond, &monitor->mutex);
	tutex_mutex_unlock(&monitor->mutex);
	return 0;
}

TEST(a_broadcast_does_not_depend_on_its_first_waiter)
{
	pid_t victim, other;

	monitor = shared_memory(sizeof(*monitor));
	tutex_mutex_init_shared(&monitor->mutex);
	tutex_cond_init_shared(&monitor->cond);
	victim = start_victim(wait_once, NULL);
	ASSERT_TRUE(await_queue(&monitor->cond, TUTEX_SHARED, 1));
	other = child_start(wait_once, NULL);
	ASSERT_TRUE(await_queue(&monitor->cond, TUTEX_SHARED, 2));

	tutex_cond_broadcast(&monitor->cond);
	EXPECT_EQ(-SIGKILL, child_finish(victim));
	EXPECT_EQ(0, child_finish(other));
}

TEST_HARNESS_MAIN
