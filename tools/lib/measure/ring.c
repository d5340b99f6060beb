// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The cost of a wait when spinning cannot help, because there are more tasks than CPUs. */
#include "trial.h"

#define TASKS_PER_CPU 8
#define CPUS_MAX 8

/* Laps between reads of the clock. */
#define BATCH 8

struct ring {
	struct trial trial;
	/* A task waits for its own lock, and then unlocks its neighbour's. */
	struct guarded locks[TASKS_PER_CPU * CPUS_MAX];
	unsigned int tasks;
	uint64_t laps; /* the first task counts them */
	uint64_t end; /* 0 until the last lap */
};

static void pass_turns(void *shared, unsigned int index)
{
	struct ring *ring = shared;
	const struct lock_kind *kind = ring->trial.kind;
	bool last_lap;

	do {
		kind->lock(ring->locks[index].lock);
		if (!index && ++ring->laps % BATCH == 0 && now() >= ring->trial.deadline)
			ring->end = now();
		last_lap = ring->end;
		kind->unlock(ring->locks[(index + 1) % ring->tasks].lock);
	} while (!last_lap);
}

double try_ring(const struct lock_kind *kind, uint64_t duration)
{
	unsigned int cpus = usable_cpus() < CPUS_MAX ? usable_cpus() : CPUS_MAX;
	struct ring ring = { .trial = TRIAL(kind, duration), .tasks = TASKS_PER_CPU * cpus };

	for (unsigned int i = 0; i < ring.tasks; i++) {
		if (kind->init)
			kind->init(ring.locks[i].lock);
		if (i)
			kind->lock(ring.locks[i].lock);
	}
	trial_run(&ring.trial, ring.tasks, pass_turns);
	return (double)(ring.end - ring.trial.start) / (double)((ring.laps - 1) * ring.tasks);
}
