// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * futex(2), while the takeover is turned on and off, so that one word has waiters in both tables.
 * Some threads check that the wakes' results add up to the waits that were woken. Others take
 * glibc's locks, with no deadline and no signal, so a lost wakeup stops them for good.
 */
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fuzz.h"

#define COUNTING_THREADS 5
#define LOCKING_THREADS 3

static uint32_t *words; /* two private ones, then two shared ones; always 0 */
static _Atomic uint64_t wakes_sent, wakes_received;

/* A @scope is FUTEX_PRIVATE_FLAG, or 0 for a shared word. */
static uint32_t *any_word(int scope)
{
	return &words[below(2) + (scope ? 0 : 2)];
}

static bool wait_somehow(int scope)
{
	const struct timespec deadline = soon(0);
	const struct futex_waitv one = { 0, (uintptr_t)any_word(scope), FUTEX_32 | scope, 0 };
	long result;

	if (one_in(2))
		result = raw_futex(any_word(scope), FUTEX_WAIT_BITSET | scope, 0,
				   (uintptr_t)&deadline, NULL, FUTEX_BITSET_MATCH_ANY);
	else
		result = syscall(SYS_futex_waitv, &one, 1, 0, &deadline, CLOCK_MONOTONIC) ? -errno :
											    0;
	must(!result || result == -ETIMEDOUT || result == -EINTR);
	return !result;
}

static long wake_somehow(int scope)
{
	const uint32_t *word = any_word(scope), *other = any_word(scope);
	int count = 1 + below(2);

	switch (below(4)) {
	case 0:
		return raw_futex(word, FUTEX_WAKE_OP | scope, count, 1, other,
				 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, below(2)));
	case 1:
		return raw_futex(word, FUTEX_REQUEUE | scope, count, 0, other, 0);
	case 2:
		must(raw_futex(word, FUTEX_CMP_REQUEUE | scope, 0, count, other, 0) >= 0);
		return 0;
	default:
		return raw_futex(word, FUTEX_WAKE | scope, count, 0, NULL, 0);
	}
}

/* A real-time waiter goes to the front of its queue. */
static bool wait_urgently(int scope)
{
	bool woken;

	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 + below(3) }) == 0);
	woken = wait_somehow(scope);
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }) == 0);
	return woken;
}

static void count_step(int thread)
{
	int scope = one_in(3) ? 0 : FUTEX_PRIVATE_FLAG;
	long woken;

	if (one_in(2)) {
		wakes_received += one_in(4) ? wait_urgently(scope) : wait_somehow(scope);
		return;
	}
	woken = wake_somehow(scope);
	must(woken >= 0);
	wakes_sent += woken;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_passed = PTHREAD_COND_INITIALIZER;
static unsigned int turn;
static bool finished;

/* False if the round is over. */
static bool take_turn(unsigned int thread)
{
	bool more;

	pthread_mutex_lock(&mutex);
	while (!finished && turn % LOCKING_THREADS != thread)
		pthread_cond_wait(&turn_passed, &mutex);
	if (++turn % 8 == 0)
		nap(2 * MILLISECOND);
	finished = state->stop;
	more = !finished;
	pthread_cond_broadcast(&turn_passed);
	pthread_mutex_unlock(&mutex);
	return more;
}

static long take_turns(void *thread)
{
	while (take_turn((uintptr_t)thread))
		state->operations[FUTEX_CALLS]++;
	return 0;
}

void run_futex_calls(void)
{
	struct call lockers[LOCKING_THREADS];

	words = shared_memory(4 * sizeof(*words));
	for (uintptr_t i = 0; i < LOCKING_THREADS; i++)
		call_start(&lockers[i], take_turns, (void *)i);

	run_thread_pool(&(struct thread_pool){ FUTEX_CALLS, .threads = COUNTING_THREADS,
					       .signalled = true, .step = count_step });
	must(wakes_sent == wakes_received);
	for (int i = 0; i < LOCKING_THREADS; i++)
		call_finish(&lockers[i]);
}
