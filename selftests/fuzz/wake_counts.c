// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Wakes race with timeouts, signals and requeues, and the counts must agree:
 * the wakes' results add up to the waits that say they were woken.
 */
#include <errno.h>
#include <poll.h>
#include <sys/mman.h>

#include "fuzz.h"

#define THREADS 6

static uint32_t words[3]; /* always 0 */
static int watches[THREADS];
static _Atomic uint64_t wakes_sent, wakes_received;

static uint32_t *any_word(void)
{
	return &PICK(words);
}

static bool woken_if(int result)
{
	must(result >= 0 || result == -ETIMEDOUT || result == -EINTR);
	return result >= 0;
}

static bool wait_on_any(const struct timespec *deadline)
{
	struct tutex_wait_entry entries[6] = {};
	size_t n = 1 + below(ARRAY_SIZE(entries));

	for (size_t i = 0; i < n; i++)
		entries[i].word = (uintptr_t)any_word();
	return woken_if(tutex_wait_any(entries, n, deadline, 0));
}

static bool wait_by_watch(int watch)
{
	int ready, woken;

	must(tutex_watch_arm(watch, any_word(), 0, 0) == 0);
	ready = poll(&(struct pollfd){ watch, POLLIN, 0 }, 1, below(2));
	woken = tutex_watch_disarm(watch);
	must(woken == 1 || (woken == 0 && ready <= 0));
	return woken;
}

static bool wait_somehow(int thread)
{
	struct timespec deadline = soon(0);

	switch (below(3)) {
	case 0:
		return wait_on_any(&deadline);
	case 1:
		return wait_by_watch(watches[thread]);
	default:
		return woken_if(tutex_wait(any_word(), 0, &deadline, 0));
	}
}

static int wake_somehow(void)
{
	const void *batch[] = { any_word(), any_word() };
	const struct tutex_operation add_nothing = { .op = TUTEX_OP_ADD };
	int count = 1 + below(2);

	switch (below(5)) {
	case 0:
		return tutex_wake_many(batch, ARRAY_SIZE(batch), count, 0);
	case 1:
		return tutex_wake_op(any_word(), count, any_word(), 1, add_nothing, 0);
	case 2:
		return tutex_requeue(any_word(), any_word(), count, 0, 0);
	case 3:
		must(tutex_cmp_requeue(any_word(), 0, any_word(), 0, count, 0) >= 0);
		return 0;
	default:
		return tutex_wake(any_word(), count, 0);
	}
}

/* A waiter shows in the hints whether it came, or was moved, before or after they were mapped. */
static void check_hints(int watch)
{
	struct tutex_hints *hints = one_in(2) ? map_hints(watch) : NULL;
	uint32_t unknown_to_others[2] = {}, *word = &PICK(unknown_to_others);

	must(tutex_watch_arm(watch, unknown_to_others, 0, 0) == 0);
	hints = hints ?: map_hints(watch);
	must(tutex_requeue(unknown_to_others, word, 0, 1, 0) == 1);
	must(tutex_peek(&hints->waiters[tutex_hint_index((uintptr_t)word)]) > 0);
	must(tutex_watch_disarm(watch) == 0);
	must(munmap(hints, sizeof(*hints)) == 0);
}

static void step(int thread)
{
	int woken;

	if (one_in(100))
		check_hints(watches[thread]);
	if (one_in(2)) {
		wakes_received += wait_somehow(thread);
		return;
	}
	woken = wake_somehow();
	must(woken >= 0);
	wakes_sent += woken;
}

void run_wake_counts(void)
{
	for (int i = 0; i < THREADS; i++)
		watches[i] = tutex_watch_open();

	run_thread_pool(&(struct thread_pool){ WAKE_COUNTS, .threads = THREADS, .signalled = true,
					       .step = step });
	must(wakes_sent == wakes_received);
}
