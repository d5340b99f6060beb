// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Two threads pass a turn back and forth. They have no deadline and get no
 * signal, so a single lost wakeup stops them for good.
 */
#include <errno.h>

#include "fuzz.h"

static _Atomic uint32_t has_turn[2] = { 1, 0 };

static void await_turn(int me)
{
	while (!has_turn[me]) {
		int err = tutex_wait((void *)&has_turn[me], 0, NULL, 0);

		must(!err || err == -EAGAIN);
	}
}

/* Set by whoever takes the last turn. */
static _Atomic bool finished;

static long take_turns(void *argument)
{
	int me = argument != NULL, other = !me;

	for (uint64_t turn = 0;; turn++) {
		bool last;

		await_turn(me);
		if (finished)
			return 0;
		last = state->stop;
		finished = last;
		state->operations[PING_PONG]++;

		/* Leave most of the machine to the other workloads. */
		if (turn % 16 == 0)
			nap(2 * MILLISECOND);

		has_turn[me] = 0;
		has_turn[other] = 1;
		if (last || turn % 3)
			tutex_wake((void *)&has_turn[other], 1, 0);
		else
			tutex_swap((void *)&has_turn[other], (void *)&has_turn[me], 0, NULL, 0);
		if (last)
			return 0;
	}
}

void run_ping_pong(void)
{
	struct call partner;

	call_start(&partner, take_turns, &partner);
	take_turns(NULL);
	call_finish(&partner);
}
