// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Of the workers that have nothing to run, one is the searcher: it steals work,
 * fires timers, and sleeps on a futex in between. The others sleep until it
 * leaves with a fiber, and then one of them becomes the searcher.
 *
 * No wakeup is lost, for the same reason as in the futex. The searcher announces
 * its sleep and then looks for work. Others add work and then look for a sleeper.
 */
#include <errno.h>
#include <tutex/calls.h>

#include "../backend/clock.h"
#include "runtime.h"

/* A fiber that has been some worker's next for this long is stolen. */
#define STALE_NS 3000

#define FIRST_POLL_NS 50000
#define LONGEST_POLL_NS 1000000
#define DEADLOCK_CHECK_NS NS_PER_SEC

enum {
	AWAKE, /* or there is no searcher */
	POLLING, /* it will soon look at each worker's next fiber, without being woken */
	ASLEEP
};

static struct {
	uint32_t searcher;
	bool stopping;

	unsigned int workers CACHE_ALIGNED;
	uint32_t has_searcher;
} idle;

unsigned int tutex_idle_workers(void)
{
	return __atomic_load_n(&idle.workers, __ATOMIC_ACQUIRE);
}

/* There is a new fiber in a run queue, or an earlier timer. */
void tutex_idle_alert(void)
{
	if (__atomic_load_n(&idle.searcher, __ATOMIC_SEQ_CST) != AWAKE &&
	    __atomic_exchange_n(&idle.searcher, AWAKE, __ATOMIC_SEQ_CST) != AWAKE)
		tutex_wake(&idle.searcher, 1, 0);
}

/* Some worker has a next fiber, and may be too busy to run it soon. */
void tutex_idle_watch_next(void)
{
	if (__atomic_load_n(&idle.searcher, __ATOMIC_SEQ_CST) == ASLEEP)
		tutex_idle_alert();
}

void tutex_idle_stop(void)
{
	__atomic_store_n(&idle.stopping, true, __ATOMIC_SEQ_CST);
	tutex_idle_alert();
}

/* Before workers start. An alert that was meant for the last ones may still come, and is harmless. */
void tutex_idle_reset(void)
{
	idle.stopping = false;
	idle.workers = 0;
	idle.has_searcher = false;
}

static bool stopping(void)
{
	return __atomic_load_n(&idle.stopping, __ATOMIC_SEQ_CST);
}

/* Searching */

static struct tutex_fiber *steal_queued(struct tutex_worker *thief)
{
	struct tutex_fiber *fiber = tutex_queue_pop(&thief->queue);

	for (unsigned int i = 1; !fiber && i < tutex_runtime.worker_count; i++) {
		size_t victim = (thief - tutex_runtime.workers + i) % tutex_runtime.worker_count;

		tutex_queue_steal(&thief->queue, &tutex_runtime.workers[victim].queue);
		fiber = tutex_queue_pop(&thief->queue);
	}
	return fiber;
}

/* Clears *@quiet if any worker has had a next fiber since the last look. */
static struct tutex_fiber *steal_stale_next(bool *quiet)
{
	uint64_t now = tutex_now_ns();

	for_each_worker(victim) {
		struct tutex_fiber *next = __atomic_load_n(&victim->next, __ATOMIC_ACQUIRE);
		uint32_t serial = tutex_peek(&victim->next_serial);

		if (next || serial != victim->seen_serial)
			*quiet = false;

		if (!next || serial != victim->seen_serial) {
			victim->seen_serial = serial;
			victim->seen_at_ns = now;
		} else if (now - victim->seen_at_ns >= STALE_NS &&
			   tutex_cas(&victim->next, &next, NULL, __ATOMIC_ACQUIRE)) {
			return next;
		}
	}
	return NULL;
}

static bool work_exists(bool count_next)
{
	for_each_worker(worker) {
		if (!tutex_queue_is_empty(&worker->queue) ||
		    (count_next && __atomic_load_n(&worker->next, __ATOMIC_SEQ_CST)))
			return true;
	}
	return false;
}

/* Sleeping */

/* For @ns at most. True if it lasted that long. */
static bool sleep_for(uint32_t state, uint64_t ns)
{
	uint64_t until = ns == NEVER ? NEVER : tutex_now_ns() + ns;
	bool undisturbed = false;

	__atomic_store_n(&idle.searcher, state, __ATOMIC_SEQ_CST);
	if (!work_exists(state == ASLEEP) && !stopping()) {
		uint64_t due = tutex_timers_due_ns();
		uint64_t end = due < until ? due : until;
		struct timespec deadline = { .tv_sec = (time_t)(end / NS_PER_SEC),
					     .tv_nsec = (long)(end % NS_PER_SEC) };
		int err;

		do {
			err = tutex_wait(&idle.searcher, state, end == NEVER ? NULL : &deadline, 0);
		} while (err == -EINTR);
		undisturbed = err == -ETIMEDOUT && end == until;
	}
	__atomic_store_n(&idle.searcher, AWAKE, __ATOMIC_RELAXED);
	return undisturbed;
}

static bool fibers_exist(void)
{
	return tutex_peek(&tutex_runtime.newest);
}

/*
 * The order matters. Idle workers stay idle while we are the searcher. With them
 * idle, blocked threads stay blocked. And then nobody is left to add any work.
 */
static bool deadlocked(void)
{
	return tutex_idle_workers() == tutex_runtime.worker_count && tutex_all_threads_blocked() &&
	       !work_exists(true) && !tutex_timers_armed() && fibers_exist();
}

static struct tutex_fiber *search(struct tutex_worker *worker)
{
	struct tutex_backoff backoff = { 0 };
	uint64_t poll_ns = FIRST_POLL_NS;

	while (!stopping()) {
		struct tutex_fiber *fiber;
		bool quiet = true;

		tutex_timers_fire();
		fiber = steal_queued(worker) ?: steal_stale_next(&quiet);
		if (fiber)
			return fiber;
		if (tutex_backoff_spin(&backoff))
			continue;

		/* Poll, so that fibers that take turns need not wake us each time. */
		if (!quiet) {
			sleep_for(POLLING, poll_ns);
			poll_ns = 2 * poll_ns < LONGEST_POLL_NS ? 2 * poll_ns : LONGEST_POLL_NS;
			continue;
		}

		poll_ns = FIRST_POLL_NS;
		if (sleep_for(ASLEEP, fibers_exist() ? DEADLOCK_CHECK_NS : NEVER) && deadlocked())
			tutex_report_deadlock();
	}
	return NULL;
}

/* NULL once the workers must stop. Only threads wait here, so it uses the raw calls. */
struct tutex_fiber *tutex_idle_until_work(struct tutex_worker *worker)
{
	struct tutex_fiber *fiber;

	__atomic_fetch_add(&idle.workers, 1, __ATOMIC_SEQ_CST);
	while (__atomic_exchange_n(&idle.has_searcher, true, __ATOMIC_SEQ_CST))
		tutex_wait(&idle.has_searcher, true, NULL, 0);

	fiber = search(worker);

	__atomic_fetch_sub(&idle.workers, 1, __ATOMIC_RELAXED);
	__atomic_store_n(&idle.has_searcher, false, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&idle.workers, __ATOMIC_SEQ_CST))
		tutex_wake(&idle.has_searcher, 1, 0);
	return fiber;
}
