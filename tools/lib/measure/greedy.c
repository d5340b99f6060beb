// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether a lock lets a waiter starve. */
#include "stage.h"
#include "trials.h"

/* A long wait with fewer turns than this is a stalled machine, not an unfair lock. */
#define STARVING_TURNS_MIN 20

enum {
	GREEDY,
	POLITE
};

struct rivals {
	struct stage stage;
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
	uint64_t asked_at = observe(rivals->asked_at);

	return asked_at && now() - asked_at >= rivals->stage.duration &&
	       rivals->turns - observe(rivals->asked_in_turn) >= STARVING_TURNS_MIN;
}

static void take_turn(struct rivals *rivals)
{
	uint64_t end = now() + GREEDY_TURN;

	publish(rivals->turns, rivals->turns + 1);
	if (rivals->greed == GREED_SLEEPS)
		rivals->stage.kind->tasks->sleep(GREEDY_TURN);
	while (now() < end)
		;
}

static void be_greedy(struct rivals *rivals)
{
	stage_lock(&rivals->stage);
	while (!observe(rivals->over)) {
		if (is_starving(rivals)) {
			publish(rivals->starved, true);
			break;
		}
		take_turn(rivals);
		stage_unlock(&rivals->stage);
		stage_lock(&rivals->stage);
	}
	stage_unlock(&rivals->stage);
}

static void be_polite(struct rivals *rivals)
{
	struct stage *stage = &rivals->stage;
	const struct tasks *tasks = stage->kind->tasks;
	uint64_t turn = 0;
	bool more = true;

	if (rivals->greed == GREED_SLEEPS && tasks->stand_behind)
		tasks->stand_behind();

	while (more) {
		uint64_t start, end;

		/* Ask only once the greedy task is back at it. */
		while (observe(rivals->turns) == turn)
			tasks->sleep(GREEDY_TURN);

		publish(rivals->asked_in_turn, observe(rivals->turns));
		start = now();
		publish(rivals->asked_at, start);
		stage_lock(stage);
		publish(rivals->asked_at, 0);
		turn = observe(rivals->turns);
		end = now();
		stage_unlock(stage);

		samples_add(&rivals->overtaken, turn - rivals->asked_in_turn);
		more = samples_add(&rivals->waits, end - start) && end < stage->deadline &&
		       !observe(rivals->starved);
	}
	publish(rivals->over, true);
}

static void play_rivals(void *shared, unsigned int role)
{
	if (role == GREEDY)
		be_greedy(shared);
	else
		be_polite(shared);
}

struct greedy_result try_greedy(const struct lock_kind *kind, enum greed greed, uint64_t duration)
{
	struct rivals rivals = { .stage = STAGE(kind, duration), .greed = greed };

	stage_run(&rivals.stage, 2, play_rivals);
	return (struct greedy_result){
		.asks = rivals.waits.count,
		.median_overtaken = samples_percentile(&rivals.overtaken, 50),
		.worst_overtaken = samples_percentile(&rivals.overtaken, 100),
		.p95_wait = samples_percentile(&rivals.waits, 95),
		.worst_wait = samples_percentile(&rivals.waits, 100),
		.starved = rivals.starved,
	};
}
