// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether a lock lets a waiter starve. */
#include "stage.h"
#include "trials.h"

#define NOT_ASKING UINT64_MAX

enum { GREEDY, POLITE };

struct rivals {
	struct stage stage;
	uint64_t turns; /* that the greedy task has begun */
	uint64_t asked_in_turn;
	bool starved;
	bool over;
	struct samples overtaken;
	struct samples waits;
};

static void be_greedy(struct rivals *rivals)
{
	stage_lock(&rivals->stage);
	while (!observe(rivals->over)) {
		uint64_t asked = observe(rivals->asked_in_turn);
		uint64_t end = now() + GREEDY_TURN;

		if (asked != NOT_ASKING && rivals->turns - asked >= GREEDY_TURNS_MAX) {
			publish(rivals->starved, true);
			break;
		}
		publish(rivals->turns, rivals->turns + 1);
		while (now() < end)
			;

		stage_unlock(&rivals->stage);
		stage_lock(&rivals->stage);
	}
	stage_unlock(&rivals->stage);
}

static void be_polite(struct rivals *rivals)
{
	struct stage *stage = &rivals->stage;
	uint64_t turn = 0;
	bool more = true;

	while (more) {
		uint64_t start, end, asked;

		/* Ask only once the greedy task is back at it. */
		do {
			stage->kind->tasks->sleep(GREEDY_TURN);
			start = now();
			asked = observe(rivals->turns);
		} while (asked == turn);

		publish(rivals->asked_in_turn, asked);
		stage_lock(stage);
		publish(rivals->asked_in_turn, NOT_ASKING);
		turn = observe(rivals->turns);
		end = now();
		stage_unlock(stage);

		samples_add(&rivals->overtaken, turn - asked);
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

struct greedy_result try_greedy(const struct lock_kind *kind, uint64_t duration)
{
	struct rivals rivals = { .stage = STAGE(kind, duration), .asked_in_turn = NOT_ASKING };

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
