// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every kind of lock works between fibers and plain threads at once. */
#define AND_THE_SPINLOCK
#include "../locks/each_kind.h"
#include "helpers.h"

static void *take_turn(void *lock)
{
	take_one_turn(lock);
	return NULL;
}

static void *hold_while_another_asks(void *argument)
{
	struct lock *lock = argument;
	tutex_fiber_t *other;

	lock->kind->lock(lock);
	other = spawn(take_turn, lock);
	tutex_fiber_sleep(MILLISECOND);
	must(lock->guarded == 0);
	lock->kind->unlock(lock);
	return join(other);
}

TEST_F(each, a_waiter_leaves_the_only_worker_to_the_owner)
{
	start_workers(1);
	for (unsigned int sharing = 0; sharing <= TUTEX_SHARED; sharing += TUTEX_SHARED) {
		struct lock *lock = lock_new(variant->kind, sharing);

		in_fiber(hold_while_another_asks, lock);
		EXPECT_EQ(1, lock->guarded);
	}
}

static void *time_out(void *argument)
{
	struct lock *lock = argument;

	must(lock->kind->timedlock(lock, LONG_AGO, 0) == -ETIMEDOUT);
	must(lock->kind->timedlock(lock, LONG_AGO, TUTEX_REALTIME) == -ETIMEDOUT);
	must(lock->kind->timedlock(lock, &(struct timespec){ 0 }, TUTEX_REALTIME) == -ETIMEDOUT);
	must(lock->kind->timedlock(lock, MALFORMED, 0) == -EINVAL);
	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec deadline = deadline_in(clock, 2 * MILLISECOND);

		must(lock->kind->timedlock(lock, &deadline, clock_flag(clock)) == -ETIMEDOUT);
		must(has_passed(clock, deadline));
	}
	return NULL;
}

TEST_F(each, a_fiber_keeps_deadlines)
{
	struct lock *lock = lock_new_held(variant->kind, 0);

	in_fiber(time_out, lock);
	variant->kind->unlock(lock);
	EXPECT_TRUE(is_idle(lock));
}

#define FIBERS 16
#define THREADS 2
#define TURNS 200

static uint64_t seeds;

static long contend(void *argument)
{
	uint64_t random = next_seed(&seeds);
	struct lock *lock = argument;

	for (int turns = 0; turns < TURNS;) {
		struct timespec soon = deadline_in(CLOCK_MONOTONIC,
						   random_below(&random, 100 * MICROSECOND));
		long before;

		if (lock->kind->timedlock(lock, random_below(&random, 4) ? NULL : &soon, 0))
			continue;
		before = lock->guarded;
		if (!random_below(&random, lock->kind == &spin_kind ? 200 : 10))
			tutex_fiber_yield();
		lock->guarded = before + 1;
		lock->kind->unlock(lock);
		turns++;
	}
	return 0;
}

static void *contend_as_fiber(void *lock)
{
	contend(lock);
	return NULL;
}

TEST_F(each, fibers_and_threads_lose_no_update)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	tutex_fiber_t *fibers[FIBERS];
	struct call threads[THREADS];

	/* The threads begin first, so the fibers arrive in a process that had none. */
	start_all(threads, THREADS, contend, lock);
	start_workers(3);
	for (int i = 0; i < FIBERS; i++)
		fibers[i] = spawn(contend_as_fiber, lock);
	variant->kind->unlock(lock);

	for (int i = 0; i < FIBERS; i++)
		join(fibers[i]);
	finish_all(threads, THREADS);
	EXPECT_EQ((FIBERS + THREADS) * TURNS, lock->guarded);
	EXPECT_TRUE(is_idle(lock));
}

static long acquire_as_thread(void *sema)
{
	tutex_sema_acquire(sema);
	return 0;
}

/* On the device backend, the first of these sleeps in the module. */
TEST(threads_and_fibers_stand_in_one_queue)
{
	struct call early, late;
	tutex_sema_t sema = {};
	tutex_fiber_t *fiber;
	int in_table = !on_device();

	call_start(&early, acquire_as_thread, &sema);
	ASSERT_TRUE(await_queue(&sema, TUTEX_SEMAPHORE, 1));
	fiber = spawn(acquire, &sema);
	ASSERT_TRUE(eventually(parked_on(&sema) == in_table + 1));
	call_start(&late, acquire_as_thread, &sema);
	ASSERT_TRUE(eventually(parked_on(&sema) == in_table + 2));

	in_fiber(release, &sema);
	ASSERT_TRUE(eventually(call_returned(&early)));
	EXPECT_EQ(2, parked_on(&sema));

	tutex_sema_handoff(&sema);
	join(fiber);
	EXPECT_FALSE(call_returned(&late));

	in_fiber(release, &sema);
	EXPECT_EQ(0, call_finish(&early) + call_finish(&late));
	EXPECT_EQ(0U, sema.both);
}

static void *hand_off_and_barge(void *sema)
{
	must(tutex_sema_handoff(sema) == 0);
	must(!tutex_sema_tryacquire(sema));
	return NULL;
}

/* A root counts its threads in the kernel, but not the words that they sleep on. */
TEST(a_thread_asleep_on_another_word_spoils_no_handoff)
{
	static tutex_sema_t semas[100 * TUTEX_SEMA_ROOTS];
	tutex_sema_t *neighbour = &semas[1];
	struct call bystander;
	tutex_fiber_t *fiber;

	while (tutex_table_root((uintptr_t)neighbour) != tutex_table_root((uintptr_t)semas))
		neighbour++;
	call_start(&bystander, acquire_as_thread, neighbour);
	ASSERT_TRUE(await_queue(neighbour, TUTEX_SEMAPHORE, 1));

	start_workers(1);
	fiber = spawn(acquire, semas);
	ASSERT_TRUE(eventually(parked_on(semas) == 1));
	in_fiber(hand_off_and_barge, semas);
	join(fiber);

	release(neighbour);
	call_finish(&bystander);
}

/* A turn goes round threads and fibers alike. One lost wakeup would stop it. */
#define SEATS 6
#define LAPS 100

static tutex_mutex_t mutex;
static tutex_cond_t conds[SEATS];
static long turn;
static bool by_broadcast;

static long sit(void *argument)
{
	long seat = (long)argument;

	for (long mine = seat; mine < SEATS * LAPS; mine += SEATS) {
		tutex_mutex_lock(&mutex);
		while (turn != mine)
			tutex_cond_wait(&conds[by_broadcast ? 0 : seat], &mutex);
		turn++;
		tutex_mutex_unlock(&mutex);

		if (by_broadcast)
			tutex_cond_broadcast(&conds[0]);
		else
			tutex_cond_signal(&conds[(seat + 1) % SEATS]);
	}
	return 0;
}

static void *sit_as_fiber(void *seat)
{
	sit(seat);
	return NULL;
}

TEST(a_condition_variable_wakes_both)
{
	for (int way = 0; way < 2; way++) {
		tutex_fiber_t *fibers[SEATS / 2];
		struct call threads[SEATS / 2];

		by_broadcast = way;
		turn = 0;
		for (long i = 0; i < SEATS / 2; i++) {
			call_start(&threads[i], sit, (void *)i);
			fibers[i] = spawn(sit_as_fiber, (void *)(i + SEATS / 2));
		}
		for (int i = 0; i < SEATS / 2; i++)
			join(fibers[i]);
		finish_all(threads, SEATS / 2);
		EXPECT_EQ(SEATS * LAPS, turn);
	}
}

static void *wait_once(void *unused)
{
	tutex_mutex_lock(&mutex);
	tutex_cond_wait(&conds[0], &mutex);
	turn++;
	tutex_mutex_unlock(&mutex);
	return NULL;
}

static void *broadcast_and_destroy(void *unused)
{
	uint64_t entries = tutex_kernel_entries();

	tutex_mutex_lock(&mutex);
	tutex_cond_signal(&conds[0]);
	must(parked_on(&conds[0]) == FIBERS - 1);
	tutex_cond_broadcast(&conds[0]);
	tutex_cond_destroy(&conds[0]);
	must(conds[0].users == 0);
	tutex_mutex_unlock(&mutex);
	return (void *)(uintptr_t)(tutex_kernel_entries() - entries);
}

TEST(among_fibers_a_condition_variable_needs_no_kernel)
{
	start_workers(1);
	for (int i = 0; i < FIBERS; i++)
		ASSERT_EQ(0, tutex_fiber_spawn(NULL, NULL, wait_once, NULL));
	ASSERT_TRUE(eventually(parked_on(&conds[0]) == FIBERS));

	/* At most it meets this thread on a lock of the runtime's. */
	EXPECT_GE(FIBERS / 2U, (uintptr_t)in_fiber(broadcast_and_destroy, NULL));
	tutex_fiber_stop_workers();
	EXPECT_EQ(FIBERS, turn);
}

TEST_HARNESS_MAIN
