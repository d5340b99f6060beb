/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How to spin. Each look at a lock pulls its cache line away from the owner,
 * so a spinner looks seldom, and more seldom the longer it has waited.
 */
#ifndef TUTEX_BACKOFF_H
#define TUTEX_BACKOFF_H

#include <stdbool.h>

#include "../wait/parking.h"
#include "../backend/process.h"

/* The pauses are 40 ns, 160 ns, 640 ns, 2.6 us, and from then on 5.5 us. */
#define BACKOFF_FIRST_NS 40U
#define BACKOFF_GROWING_ROUNDS 4
#define BACKOFF_LONGEST_NS 5500U

#define BACKOFF_ROUNDS 5 /* together, about the price of a sleep and a wake */
#define BACKOFF_PATIENT_ROUNDS 10 /* four times that */

/* Starts zeroed. */
struct tutex_backoff {
	unsigned int round;
	bool patient; /* for the one spinner that is next in line */
};

void tutex_pause_for(unsigned int ns);

/* tutex_wake(), by a thread that may hold a lock which the woken will want. */
void tutex_wake_as_owner(const uint32_t *word, int count, unsigned int flags);

/* Has the caller taken the CPU from a thread that is inside that call? */
bool tutex_displaced_an_owner(void);

static inline void tutex_backoff_pause(struct tutex_backoff *backoff)
{
	tutex_pause_for(backoff->round < BACKOFF_GROWING_ROUNDS ?
				BACKOFF_FIRST_NS << (2 * backoff->round) :
				BACKOFF_LONGEST_NS);

	/* Only a spinlock goes on for so long. Its owner may be a fiber that needs this thread. */
	if (backoff->round++ >= BACKOFF_ROUNDS && tutex_running_fiber())
		tutex_fiber_give_way(tutex_running_fiber());
}

/* Pause and return true, or return false if it is time to sleep instead. */
static inline bool tutex_backoff_spin(struct tutex_backoff *backoff)
{
	unsigned int rounds = backoff->patient ? BACKOFF_PATIENT_ROUNDS : BACKOFF_ROUNDS;
	struct tutex_fiber *fiber = tutex_running_fiber();

	if (fiber)
		return tutex_fiber_spin(fiber, backoff);

	if (backoff->round >= rounds)
		return false;

	/* An owner that needs our CPU cannot unlock while we spin. */
	if (tutex_peek(&tutex_process()->cpus) == 1 || tutex_displaced_an_owner())
		return false;

	tutex_backoff_pause(backoff);
	return true;
}

#endif /* TUTEX_BACKOFF_H */
