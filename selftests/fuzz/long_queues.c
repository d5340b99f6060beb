// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Queues of watches so long that a walk must pause, with several walks at once
 * and waiters leaving under them. It exits with the watches still armed.
 */
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "fuzz.h"

#define WATCHES 1500 /* a walk pauses after 1024 */
#define BATCH 50
#define RARE_BIT 2

static int watches[WATCHES];
static uint32_t *words[2]; /* in different files, so that a move changes references */

static void arm(int watch, const uint32_t *word)
{
	struct tutex_wait_args args = { (uintptr_t)word, .bitset = one_in(50) ? RARE_BIT : 1,
					.flags = TUTEX_SHARED };

	must(ioctl(watch, TUTEX_IOC_WATCH, &args) == 0);
}

static void step(int thread)
{
	uint32_t *word = words[one_in(3)], *other = words[one_in(3)];
	int first = below(WATCHES - BATCH);
	int found = 0;

	switch (below(6)) {
	case 0:
		found = tutex_requeue(word, other, below(3), TUTEX_WAKE_ALL, TUTEX_SHARED);
		break;
	case 1:
		found = tutex_wake_bitset(word, TUTEX_WAKE_ALL,
					  one_in(40) ? TUTEX_BITSET_ANY : RARE_BIT, TUTEX_SHARED);
		break;
	case 2:
		found = tutex_waiters(word, TUTEX_SHARED);
		break;
	case 3:
		must(tutex_watch_disarm(PICK(watches)) >= 0);
		break;
	default:
		for (int i = first; i < first + BATCH; i++)
			arm(watches[i], word);
		state->operations[LONG_QUEUES] += BATCH - 1;
	}

	/* A walk meets no watch twice, however often it is armed or moved meanwhile. */
	must(found >= 0 && found <= WATCHES);
	nap(below(40 * MILLISECOND));
}

void run_long_queues(void)
{
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * WATCHES, 2 * WATCHES }) == 0);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = shared_memory(sizeof(*words[i]));

	for (int i = 0; i < WATCHES; i++) {
		watches[i] = tutex_watch_open();
		arm(watches[i], words[0]);
		state->operations[LONG_QUEUES]++;
	}
	must(tutex_waiters(words[0], TUTEX_SHARED) == WATCHES);
	state->queues_filled = true;

	run_thread_pool(&(struct thread_pool){ LONG_QUEUES, .threads = 4, .step = step });
}
