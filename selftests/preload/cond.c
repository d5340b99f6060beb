// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Condition variables, with every kind of mutex. */
#include "common.h"

#define CROWD 6

static void play_on_threads(struct game *game)
{
	struct call other;

	call_start(&other, play, game);
	must(!play(game) && !call_finish(&other));
}

TEST(with_each_kind_of_mutex)
{
	for (int kind = 0; kind < 12; kind++) {
		struct game game = { .cond = PTHREAD_COND_INITIALIZER };

		init_mutex(&game.mutex, kind / 4, false, kind & 1,
			   kind & 2 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
		play_on_threads(&game);
		EXPECT_EQ(200, game.moves);
	}
}

TEST(shared_between_processes)
{
	struct game *game = shared_memory(sizeof(*game));

	init_mutex(&game->mutex, PTHREAD_MUTEX_NORMAL, true, false, PTHREAD_PRIO_NONE);
	init_cond(&game->cond, true, CLOCK_REALTIME);
	EXPECT_TRUE(in_two_processes(play, game));
}

TEST(in_a_file_with_a_private_mutex)
{
	int fd;
	struct game *game = file_memory(&fd);
	struct timespec soon = deadline_in(CLOCK_REALTIME, MILLISECOND);
	int err;

	init_mutex(&game->mutex, PTHREAD_MUTEX_ERRORCHECK, false, false, PTHREAD_PRIO_NONE);
	init_cond(&game->cond, true, CLOCK_REALTIME);
	play_on_threads(game);

	pthread_mutex_lock(&game->mutex);
	do {
		err = pthread_cond_timedwait(&game->cond, &game->mutex, &soon);
	} while (!err);
	EXPECT_EQ(ETIMEDOUT, err);
	EXPECT_EQ(0, pthread_mutex_unlock(&game->mutex));
}

TEST(deadlines)
{
	pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	pthread_cond_t cond = PTHREAD_COND_INITIALIZER;

	EXPECT_EQ(EPERM, pthread_cond_wait(&cond, &mutex));
	pthread_mutex_lock(&mutex);
	EXPECT_EQ(EINVAL, pthread_cond_timedwait(&cond, &mutex, &malformed));
	EXPECT_EQ(EINVAL, pthread_cond_clockwait(&cond, &mutex, CLOCK_BOOTTIME, &long_ago));
	EXPECT_EQ(ETIMEDOUT, pthread_cond_timedwait(&cond, &mutex, &long_ago));

	for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
		struct timespec soon = deadline_in(clock, 5 * MILLISECOND);

		EXPECT_EQ(ETIMEDOUT, pthread_cond_clockwait(&cond, &mutex, clock, &soon));
		EXPECT_TRUE(has_passed(clock, soon));

		EXPECT_EQ(0, pthread_cond_destroy(&cond));
		init_cond(&cond, false, clock);
		soon = deadline_in(clock, 5 * MILLISECOND);
		EXPECT_EQ(ETIMEDOUT, pthread_cond_timedwait(&cond, &mutex, &soon));
		EXPECT_TRUE(has_passed(clock, soon));
	}
	EXPECT_EQ(0, pthread_mutex_unlock(&mutex));
}

static bool games_over;

static long wait_without_the_mutex(void *argument)
{
	struct game *game = argument;

	while (!__atomic_load_n(&games_over, __ATOMIC_RELAXED))
		must(pthread_cond_wait(&game->cond, &game->mutex) == EPERM);
	return 0;
}

/* One lost signal stops a game. */
TEST(a_refused_wait_costs_the_others_no_signal)
{
	struct game game = { .mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP };
	struct call stranger;

	if (!rung())
		SKIP(return, "before 2.41, glibc can lose a signal by itself");

	call_start(&stranger, wait_without_the_mutex, &game);
	for (int i = 0; i < 10; i++) {
		game.players = 0;
		play_on_threads(&game);
	}
	__atomic_store_n(&games_over, true, __ATOMIC_RELAXED);
	call_finish(&stranger);
}

struct gate {
	pthread_mutex_t mutex;
	pthread_cond_t cond;
	int arrived, tickets;
};

#define GATE                                                     \
	{                                                        \
		.mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP \
	}

static void unlock_owned(void *mutex)
{
	must(!pthread_mutex_unlock(mutex));
}

static long take_ticket(void *argument)
{
	struct gate *gate = argument;

	pthread_mutex_lock(&gate->mutex);
	pthread_cleanup_push(unlock_owned, &gate->mutex);
	__atomic_fetch_add(&gate->arrived, 1, __ATOMIC_RELAXED);
	while (!gate->tickets)
		pthread_cond_wait(&gate->cond, &gate->mutex);
	gate->tickets--;
	pthread_cleanup_pop(true);
	return 0;
}

/* Returns with the mutex held, once @count waiters have let go of it. */
static void lock_after_arrivals(struct gate *gate, int count)
{
	must(eventually(__atomic_load_n(&gate->arrived, __ATOMIC_RELAXED) == count));
	pthread_mutex_lock(&gate->mutex);
}

TEST(broadcast_and_destroy_at_once)
{
	struct gate gate = GATE;
	struct call calls[CROWD];

	for (int i = 0; i < CROWD; i++)
		call_start(&calls[i], take_ticket, &gate);
	lock_after_arrivals(&gate, CROWD);
	gate.tickets = CROWD;
	pthread_cond_broadcast(&gate.cond);
	EXPECT_EQ(0, pthread_cond_destroy(&gate.cond));
	memset(&gate.cond, 0xff, sizeof(gate.cond));
	pthread_mutex_unlock(&gate.mutex);

	for (int i = 0; i < CROWD; i++)
		call_finish(&calls[i]);
	EXPECT_EQ(0, gate.tickets);
}

TEST(a_cancelled_waiter_holds_the_mutex_and_swallows_no_signal)
{
	for (int round = 0; round < 40; round++) {
		struct gate gate = GATE;
		struct call first, second;

		call_until_asleep(&first, take_ticket, &gate);
		call_until_asleep(&second, take_ticket, &gate);
		lock_after_arrivals(&gate, 2);
		gate.tickets = 1;
		pthread_cond_signal(&gate.cond);
		pthread_cancel(first.thread);
		pthread_mutex_unlock(&gate.mutex);
		call_finish(&first);

		if (call_returned(&first))
			pthread_cancel(second.thread);
		call_finish(&second);
		ASSERT_EQ(0, gate.tickets);
		ASSERT_EQ(0, pthread_cond_destroy(&gate.cond));
	}
}

TEST(a_killed_process_does_not_hold_up_a_broadcast)
{
	struct gate *gate = shared_memory(sizeof(*gate));
	pid_t children[3];

	init_mutex(&gate->mutex, PTHREAD_MUTEX_NORMAL, true, false, PTHREAD_PRIO_NONE);
	init_cond(&gate->cond, true, CLOCK_REALTIME);
	for (int i = 0; i < 3; i++) {
		children[i] = child_start(take_ticket, gate);
		ASSERT_TRUE(eventually(gate->arrived == i + 1 && is_asleep(children[i])));
	}

	lock_after_arrivals(gate, 3);
	gate->tickets = 3;
	pthread_cond_broadcast(&gate->cond);

	/* The first to be woken dies while it waits for the mutex. */
	ASSERT_TRUE(eventually(is_asleep(children[0])));
	kill(children[0], SIGKILL);
	EXPECT_EQ(-SIGKILL, child_finish(children[0]));
	pthread_mutex_unlock(&gate->mutex);

	EXPECT_EQ(0, child_finish(children[1]));
	EXPECT_EQ(0, child_finish(children[2]));
}

static long signal_and_die_holding(void *argument)
{
	struct gate *gate = argument;

	pthread_mutex_lock(&gate->mutex);
	return pthread_cond_signal(&gate->cond);
}

TEST(reports_a_dead_owner)
{
	struct gate gate = GATE;
	struct call call;
	int err;

	init_mutex(&gate.mutex, PTHREAD_MUTEX_NORMAL, false, PTHREAD_MUTEX_ROBUST,
		   PTHREAD_PRIO_NONE);
	pthread_mutex_lock(&gate.mutex);
	call_start(&call, signal_and_die_holding, &gate);
	do {
		err = pthread_cond_wait(&gate.cond, &gate.mutex);
	} while (!err);
	EXPECT_EQ(EOWNERDEAD, err);
	call_finish(&call);
}

TEST_HARNESS_MAIN
