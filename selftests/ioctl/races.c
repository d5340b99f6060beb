// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Races that lose a wakeup or a unit if the module is wrong. A stall ends in the time limit. */
#include "fixture.h"

#define LIMIT 200
#define SLEEPERS 3
#define SHORT_WAITS 700

static uint32_t word, other, turn[2];
static bool stop;

/* The debug kernel's checks make every call several times slower. */
static int scaled(int rounds)
{
	return is_debug_kernel() ? rounds / 10 : rounds;
}

static bool stopped(void)
{
	return __atomic_load_n(&stop, __ATOMIC_RELAXED);
}

struct player {
	void (*pass)(uint32_t *theirs, uint32_t *ours);
	void (*take)(uint32_t *ours);
	int side, rounds;
};

/* Relaxed accesses, so that the only barriers are the module's. */
static void pass_by_wake(uint32_t *theirs, uint32_t *ours)
{
	__atomic_store_n(theirs, 1, __ATOMIC_RELAXED);
	must(raw_ioctl(device, TUTEX_IOC_WAKE_ONE, theirs) >= 0);
}

static void pass_by_swap(uint32_t *theirs, uint32_t *ours)
{
	__atomic_store_n(theirs, 1, __ATOMIC_RELAXED);
	issue(swap(theirs, ours, 0, 0));
}

static void take_by_wait(uint32_t *ours)
{
	while (!__atomic_load_n(ours, __ATOMIC_RELAXED))
		issue(wait_on(ours, 0, 0));
	__atomic_store_n(ours, 0, __ATOMIC_RELAXED);
}

static void pass_by_release(uint32_t *theirs, uint32_t *ours)
{
	must(issue(release(theirs, theirs == turn ? TUTEX_HANDOFF : 0)) >= 0);
}

static void take_by_acquire(uint32_t *ours)
{
	must(issue(acquire(ours, 0)) == 0);
}

static long play(void *argument)
{
	struct player *player = argument;
	uint32_t *ours = &turn[player->side], *theirs = &turn[!player->side];

	for (int round = 0; round < player->rounds; round++) {
		player->take(ours);
		/* The last pass gets no answer, so a swap is given a word that it will not sleep on. */
		player->pass(theirs, player->side && round == player->rounds - 1 ? &other : ours);
	}
	return 0;
}

/* Whether the turn ends where it began, and is not doubled. */
static bool rally(void (*pass)(uint32_t *, uint32_t *), void (*take)(uint32_t *), int passes)
{
	struct player first = { pass, take, 0, scaled(passes) / 2 }, second = first;
	struct call partner;

	second.side = 1;
	turn[0] = 1;
	other = 1;
	call_start(&partner, play, &second);
	play(&first);
	call_finish(&partner);
	return turn[0] == 1 && turn[1] == 0;
}

TEST_F_TIMEOUT(tutex, turns_by_wake_and_wait, LIMIT)
{
	EXPECT_TRUE(rally(pass_by_wake, take_by_wait, 100000));
}

TEST_F_TIMEOUT(tutex, turns_by_swap, LIMIT)
{
	EXPECT_TRUE(rally(pass_by_swap, take_by_wait, 20000));
}

TEST_F_TIMEOUT(tutex, turns_by_semaphore, LIMIT)
{
	EXPECT_TRUE(rally(pass_by_release, take_by_acquire, 20000));
}

static long wait_for_wrong_value(void *unused)
{
	while (!stopped())
		must(issue(wait_on(&word, 1, 0)) == -EAGAIN);
	return 0;
}

TEST_F_TIMEOUT(tutex, wrong_value_never_takes_a_wake, LIMIT)
{
	struct waiter sleeper;
	struct call mistaken;

	call_start(&mistaken, wait_for_wrong_value, NULL);
	for (int round = scaled(200); round; round--) {
		park(&sleeper, wait_on(&word, 0, 0));
		ASSERT_EQ(1, issue(wake(&word, 1, 0)));
		ASSERT_EQ(0, finish(&sleeper));
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	call_finish(&mistaken);
}

/* Returns how many of its calls succeeded. */
static long sleep_briefly(void *argument)
{
	struct request *request = argument;
	uint64_t seed = request->command;
	long succeeded = 0;

	for (int round = 0; round < SHORT_WAITS; round++) {
		long result = issue(within(*request, random_below(&seed, 400 * MICROSECOND), 0));

		must(result >= 0 || result == -ETIMEDOUT || result == -EINTR);
		succeeded += result >= 0;
	}
	return succeeded;
}

/* Signals the sleepers and calls @waker until they end. Returns their successes minus its sum. */
static long imbalance(struct request requests[SLEEPERS], long (*waker)(uint64_t *seed))
{
	struct call sleeper[SLEEPERS];
	uint64_t seed = 1;
	long balance = 0;

	catch_signal(SIGUSR1, 0);
	for (int i = 0; i < SLEEPERS; i++)
		call_start(&sleeper[i], sleep_briefly, &requests[i]);
	for (int i = 0; i < SLEEPERS; i++) {
		while (!call_returned(&sleeper[i])) {
			if (!random_below(&seed, 4))
				pthread_kill(sleeper[random_below(&seed, SLEEPERS)].thread,
					     SIGUSR1);
			balance -= waker(&seed);
			nap(random_below(&seed, 200 * MICROSECOND));
		}
	}
	for (int i = 0; i < SLEEPERS; i++)
		balance += call_finish(&sleeper[i]);
	return balance;
}

static long move_and_wake(uint64_t *seed)
{
	if (random_below(seed, 2))
		issue(requeue(&word, &other, 0, 1, 0));
	return issue(wake(random_below(seed, 2) ? &word : &other, 1 + random_below(seed, 2), 0));
}

TEST_F_TIMEOUT(tutex, wakes_add_up_despite_timeouts_and_signals, LIMIT)
{
	struct tutex_wait_entry both[] = { { .word = (uintptr_t)&word },
					   { .word = (uintptr_t)&other } };
	struct request requests[] = { wait_on(&word, 0, 0), wait_any(both, 2),
				      swap(turn, &word, 0, 0) };

	EXPECT_EQ(0, imbalance(requests, move_and_wake));
}

/* Only when no unit is left, or the acquirers would never sleep. */
static long release_a_unit(uint64_t *seed)
{
	if (__atomic_load_n(&word, __ATOMIC_RELAXED))
		return 0;
	return issue(release(&word, random_below(seed, 2) ? TUTEX_HANDOFF : 0)) >= 0;
}

TEST_F_TIMEOUT(tutex, units_add_up_despite_timeouts_and_signals, LIMIT)
{
	struct request requests[] = { acquire(&word, 0), acquire(&word, 0),
				      acquire(&word, TUTEX_LIFO) };
	long untaken = -imbalance(requests, release_a_unit);

	EXPECT_EQ(untaken, word);
}

TEST_HARNESS_MAIN
