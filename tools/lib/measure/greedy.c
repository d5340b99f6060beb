// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether a lock lets a waiter starve. */
#include "trial.h"

/* A long wait with fewer turns than this is a stalled machine, not an unfair lock. */
#define STARVING_TURNS_MIN 20

enum {
	GREEDY,
	POLITE
};

struct rivals {
	struct trial trial;
	enum greed greed;
	uint64_t turns; /* that the greedy task has begun */
	uint64_t asked_in_turn;
	uint64_t asked_at; /* 0 unless the polite task is waiting */
	bool starved;
	bool over;
	struct samples overtaken;
	struct samples waits;
};

static bool is_starving(const struct rivals *rivals)
{
	uint64_t asked_at = load_acquire(rivals->asked_at);

	return asked_at && now() - asked_at >= rivals->trial.duration &&
	       rivals->turns - load_acquire(rivals->asked_in_turn) >= STARVING_TURNS_MIN;
}

static void take_turn(struct rivals *rivals)
{
	uint64_t end = now() + GREEDY_TURN;

	store_release(rivals->turns, rivals->turns + 1);
	if (rivals->greed == GREED_SLEEPS)
		rivals->trial.kind->tasks->sleep(GREEDY_TURN);
	while (now() < end)
		;
}

static void run_greedy(struct rivals *rivals)
{
	trial_lock(&rivals->trial);
	while (!load_acquire(rivals->over)) {
		if (is_starving(rivals)) {
			store_release(rivals->starved, true);
			break;
		}
		take_turn(rivals);
		trial_unlock(&rivals->trial);
		trial_lock(&rivals->trial);
	}
	trial_unlock(&rivals->trial);
}

static void run_polite(struct rivals *rivals)
{
	struct trial *trial = &rivals->trial;
	const struct tasks *tasks = trial->kind->tasks;
	uint64_t turn = 0;
	bool more = true;

	if (rivals->greed == GREED_SLEEPS && tasks->avoid_preempting)
		tasks->avoid_preempting();

	while (more) {
		uint64_t start, end;

		/* Ask only after the greedy task has taken the lock again. */
		while (load_acquire(rivals->turns) == turn)
			tasks->sleep(GREEDY_TURN);

		store_release(rivals->asked_in_turn, load_acquire(rivals->turns));
		start = now();
		store_release(rivals->asked_at, start);
		trial_lock(trial);
		store_release(rivals->asked_at, 0);
		turn = load_acquire(rivals->turns);
		end = now();
		trial_unlock(trial);

		samples_add(&rivals->overtaken, turn - rivals->asked_in_turn);
		more = samples_add(&rivals->waits, end - start) && end < trial->deadline &&
		       !load_acquire(rivals->starved);
	}
	store_release(rivals->over, true);
}

static void run_rival(void *shared, unsigned int role)
{
	if (role == GREEDY)
		run_greedy(shared);
	else
		run_polite(shared);
}

struct greedy_result try_greedy(const struct lock_kind *kind, enum greed greed, uint64_t duration)
{
	struct rivals rivals = { .trial = TRIAL(kind, duration), .greed = greed };

	trial_run(&rivals.trial, 2, run_rival);
	return (struct greedy_result){
		.asks = rivals.waits.count,
		.median_overtaken = samples_percentile(&rivals.overtaken, 50),
		.worst_overtaken = samples_percentile(&rivals.overtaken, 100),
		.p95_wait = samples_percentile(&rivals.waits, 95),
		.worst_wait = samples_percentile(&rivals.waits, 100),
		.starved = rivals.starved,
	};
}
