// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a wait costs when spinning cannot save it: there are too many tasks for all to be running. */
#include "stage.h"
#include "trials.h"

#define TASKS_PER_CPU 8
#define CPUS_MAX 8

/* Laps between looks at the clock. */
#define BATCH 8

struct relay {
	struct stage stage;
	/* A task waits for its own lock, and then unlocks its neighbour's. */
	struct guarded seats[TASKS_PER_CPU * CPUS_MAX];
	unsigned int tasks;
	uint64_t laps; /* the first task counts them */
	uint64_t end; /* 0 until the last lap */
};

static void pass_turns(void *shared, unsigned int index)
{
	struct relay *relay = shared;
	const struct lock_kind *kind = relay->stage.kind;
	bool last_lap;

	do {
		kind->lock(relay->seats[index].lock);
		if (!index && ++relay->laps % BATCH == 0 && now() >= relay->stage.deadline)
			relay->end = now();
		last_lap = relay->end;
		kind->unlock(relay->seats[(index + 1) % relay->tasks].lock);
	} while (!last_lap);
}

double try_relay(const struct lock_kind *kind, uint64_t duration)
{
	unsigned int cpus = usable_cpus() < CPUS_MAX ? usable_cpus() : CPUS_MAX;
	struct relay relay = { .stage = STAGE(kind, duration), .tasks = TASKS_PER_CPU * cpus };

	for (unsigned int i = 0; i < relay.tasks; i++) {
		if (kind->init)
			kind->init(relay.seats[i].lock);
		if (i)
			kind->lock(relay.seats[i].lock);
	}
	stage_run(&relay.stage, relay.tasks, pass_turns);
	return (double)(relay.end - relay.stage.start) / (double)((relay.laps - 1) * relay.tasks);
}
