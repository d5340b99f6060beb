// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Of the workers that have nothing to run, one is the lookout: it steals work,
 * fires timers, and sleeps on a futex in between. The others sleep on the lock
 * that it holds, so when it leaves with a fiber, one of them takes its post.
 *
 * No wakeup is lost, for the futex's own reason. The lookout announces its
 * rest and then looks for work; others add work and then look for a rest.
 */
#include <tutex/futex.h>

#include "../locks/backoff.h"
#include "../backend/deadline.h"
#include "../wait/sleep.h"
#include "runtime.h"

/* A fiber that has been some worker's next for this long is stolen. */
#define STALE_NS 3000

#define FIRST_NAP_NS 50000
#define LONGEST_NAP_NS 1000000
#define DEADLOCK_CHECK_NS NS_PER_SEC

enum {
	AWAKE, /* or there is no lookout */
	NAPPING, /* it will soon look at each worker's next fiber, unasked */
	ASLEEP
};

static struct {
	uint32_t lookout;
	bool dismissed;

	unsigned int workers APART;
	tutex_futex_t post;
} idle;

unsigned int tutex_idle_workers(void)
{
	return __atomic_load_n(&idle.workers, __ATOMIC_ACQUIRE);
}

/* There is a new fiber in a run queue, or an earlier timer. */
void tutex_idle_alert(void)
{
	if (__atomic_load_n(&idle.lookout, __ATOMIC_SEQ_CST) != AWAKE &&
	    __atomic_exchange_n(&idle.lookout, AWAKE, __ATOMIC_SEQ_CST) != AWAKE)
		tutex_wake(&idle.lookout, 1, 0);
}

/* Some worker has a next fiber, and may be too busy to get round to it. */
void tutex_idle_watch_next(void)
{
	if (__atomic_load_n(&idle.lookout, __ATOMIC_SEQ_CST) == ASLEEP)
		tutex_idle_alert();
}

void tutex_idle_dismiss(void)
{
	__atomic_store_n(&idle.dismissed, true, __ATOMIC_SEQ_CST);
	tutex_idle_alert();
}

/* Before workers start. An alert that was meant for the last ones may still come, and is harmless. */
void tutex_idle_reset(void)
{
	idle.dismissed = false;
	idle.workers = 0;
	idle.post = (tutex_futex_t){ 0 };
}

static bool dismissed(void)
{
	return __atomic_load_n(&idle.dismissed, __ATOMIC_SEQ_CST);
}

/* Looking */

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

/* Clears *@calm if any worker has had a next fiber since the last look. */
static struct tutex_fiber *steal_stale_next(bool *calm)
{
	uint64_t now = tutex_now_ns();

	for_each_worker(victim) {
		struct tutex_fiber *next = __atomic_load_n(&victim->next, __ATOMIC_ACQUIRE);
		uint32_t serial = tutex_peek(&victim->next_serial);

		if (next || serial != victim->seen_serial)
			*calm = false;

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

static bool work_in_sight(bool count_next)
{
	for_each_worker(worker) {
		if (!tutex_queue_is_empty(&worker->queue) ||
		    (count_next && __atomic_load_n(&worker->next, __ATOMIC_SEQ_CST)))
			return true;
	}
	return false;
}

/* Resting */

/* For @ns at most. True if it lasted that long. */
static bool rest(uint32_t depth, uint64_t ns)
{
	uint64_t until = ns == NEVER ? NEVER : tutex_now_ns() + ns;
	bool undisturbed = false;

	__atomic_store_n(&idle.lookout, depth, __ATOMIC_SEQ_CST);
	if (!work_in_sight(depth == ASLEEP) && !dismissed()) {
		uint64_t due = tutex_timers_due_ns();
		uint64_t end = due < until ? due : until;
		struct timespec deadline = { .tv_sec = (time_t)(end / NS_PER_SEC),
					     .tv_nsec = (long)(end % NS_PER_SEC) };

		undisturbed = tutex_sleep_on(&idle.lookout, depth, end == NEVER ? NULL : &deadline,
					     0) &&
			      end == until;
	}
	__atomic_store_n(&idle.lookout, AWAKE, __ATOMIC_RELAXED);
	return undisturbed;
}

static bool fibers_exist(void)
{
	return tutex_peek(&tutex_runtime.newest);
}

/*
 * In this order. Idle workers stay so while we hold the post. With them idle,
 * blocked threads stay blocked. And then nobody is left to add any work.
 */
static bool deadlocked(void)
{
	return tutex_idle_workers() == tutex_runtime.worker_count && tutex_all_threads_blocked() &&
	       !work_in_sight(true) && !tutex_timers_armed() && fibers_exist();
}

static struct tutex_fiber *keep_lookout(struct tutex_worker *worker)
{
	struct tutex_backoff backoff = { 0 };
	uint64_t nap_ns = FIRST_NAP_NS;

	while (!dismissed()) {
		struct tutex_fiber *fiber;
		bool calm = true;

		tutex_timers_fire();
		fiber = steal_queued(worker) ?: steal_stale_next(&calm);
		if (fiber)
			return fiber;
		if (tutex_backoff_spin(&backoff))
			continue;

		/* Fibers that pass a turn around would otherwise pay for waking us, every time. */
		if (!calm) {
			rest(NAPPING, nap_ns);
			nap_ns = 2 * nap_ns < LONGEST_NAP_NS ? 2 * nap_ns : LONGEST_NAP_NS;
			continue;
		}

		nap_ns = FIRST_NAP_NS;
		if (rest(ASLEEP, fibers_exist() ? DEADLOCK_CHECK_NS : NEVER) && deadlocked())
			tutex_report_deadlock();
	}
	return NULL;
}

/* NULL once the workers are dismissed. */
struct tutex_fiber *tutex_idle_until_work(struct tutex_worker *worker)
{
	struct tutex_fiber *fiber;

	__atomic_fetch_add(&idle.workers, 1, __ATOMIC_RELEASE);
	tutex_futex_lock(&idle.post);
	fiber = keep_lookout(worker);
	__atomic_fetch_sub(&idle.workers, 1, __ATOMIC_RELAXED);
	tutex_futex_unlock(&idle.post);
	return fiber;
}
