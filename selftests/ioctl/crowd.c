// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A crowd on one semaphore must not add to the work for another in the same root. */
#include "fixture.h"

#define CROWD 10000
#define SAMPLES 500

static uint32_t words[2][TUTEX_SEMA_ROOTS];
static uint32_t *const crowded = words[0], *const quiet = words[1];

static void *join_crowd(void *unused)
{
	must(issue(acquire(crowded, 0)) == 0);
	return NULL;
}

/* The least of many samples, which other load on the machine does not raise. */
static int64_t cost_of_queueing(void)
{
	int64_t least = INT64_MAX;

	for (int i = 0; i < SAMPLES; i++) {
		int64_t began = now_on(CLOCK_MONOTONIC), cost;

		must(issue(expired(acquire(quiet, 0))) == -ETIMEDOUT);
		must(issue(waiters(quiet, TUTEX_SEMAPHORE)) == 1);
		cost = now_on(CLOCK_MONOTONIC) - began;
		least = cost < least ? cost : least;
	}
	return least;
}

TEST_F_TIMEOUT(tutex, does_not_slow_its_neighbour, 280)
{
	size_t stack_size = sysconf(_SC_THREAD_STACK_MIN);
	char *stacks = (char *)map(-1, CROWD * stack_size, 0, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_NORESERVE);
	static pthread_t threads[CROWD];
	pthread_attr_t attributes;
	struct waiter neighbour;
	int64_t alone;

	park(&neighbour, acquire(quiet, 0));
	alone = cost_of_queueing();

	pthread_attr_init(&attributes);
	for (int i = 0; i < CROWD; i++) {
		pthread_attr_setstack(&attributes, stacks + i * stack_size, stack_size);
		ASSERT_EQ(0, pthread_create(&threads[i], &attributes, join_crowd, NULL));
	}
	ASSERT_TRUE(await_waiters(crowded, TUTEX_SEMAPHORE, CROWD));

	/* Passing 10,000 waiters, each on its own stack, would cost hundreds of times as much. */
	EXPECT_LT(cost_of_queueing(), 10 * alone);
	ASSERT_EQ(1, issue(release(quiet, 0)));
	EXPECT_EQ(0, finish(&neighbour));

	for (int i = 0; i < CROWD; i++)
		ASSERT_EQ(1, issue(release(crowded, TUTEX_HANDOFF)));
	for (int i = 0; i < CROWD; i++)
		pthread_join(threads[i], NULL);
}

TEST_HARNESS_MAIN
