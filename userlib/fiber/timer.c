// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The deadlines of parked fibers, in a treap that is keyed by time.
 *
 * A timer and a release may choose the same fiber at once. Whichever takes its
 * waiter out of the table is the one to make it runnable.
 */
#include "../backend/clock.h"
#include "runtime.h"

#define SEED 0x71de5ca1e5ULL

/* Somebody may set the wall clock, so a timer that follows it looks again this often. */
#define REALTIME_CHECK_NS 100000000

static struct timers {
	uint64_t due_ns; /* none is due before this; also read without the lock */

	tutex_thread_lock_t lock CACHE_ALIGNED; /* guards all; taken before a root's */
	struct tutex_treap treap;
} timers = { .due_ns = NEVER };

/* Times that are centuries away all give the same result. */
static uint64_t to_ns(uint64_t sec, uint64_t nsec)
{
	return sec < INT64_MAX / NS_PER_SEC ? sec * NS_PER_SEC + nsec : INT64_MAX;
}

/* How long before a timer on the wall clock should be looked at again. 0 if it has expired. */
static uint64_t realtime_left_ns(const struct tutex_timer *timer)
{
	struct timespec time;
	uint64_t now;

	clock_gettime(CLOCK_REALTIME, &time);
	now = to_ns(time.tv_sec, time.tv_nsec);
	if (timer->realtime_ns <= now)
		return 0;
	return timer->realtime_ns - now < REALTIME_CHECK_NS ? timer->realtime_ns - now :
							      REALTIME_CHECK_NS;
}

static void insert(struct tutex_timer *timer, uint64_t due_ns)
{
	timer->node.key.offset = due_ns;
	tutex_treap_push(&timers.treap, &timer->node, false, SEED);
}

void tutex_timer_arm(struct tutex_timer *timer, const struct tutex_deadline *deadline,
		     unsigned int flags)
{
	uint64_t due_ns = to_ns(deadline->sec, deadline->nsec);
	bool earliest;

	timer->realtime_ns = flags & TUTEX_REALTIME ? due_ns : 0;
	if (flags & TUTEX_REALTIME)
		due_ns = tutex_now_ns() + realtime_left_ns(timer);

	tutex_thread_lock(&timers.lock);
	insert(timer, due_ns);
	earliest = due_ns < timers.due_ns;
	if (earliest)
		__atomic_store_n(&timers.due_ns, due_ns, __ATOMIC_SEQ_CST);
	tutex_thread_unlock(&timers.lock);

	if (earliest)
		tutex_idle_alert();
}

/* Fired or not. due_ns stays too early, so the next timer need not wake an idle worker. */
void tutex_timer_cancel(struct tutex_timer *timer)
{
	if (timer->only_waker)
		return;

	tutex_thread_lock(&timers.lock);
	if (tutex_treap_queued(&timer->node))
		tutex_treap_remove(&timers.treap, &timer->node);
	tutex_thread_unlock(&timers.lock);
}

static struct tutex_timer *earliest_timer(void)
{
	struct tutex_treap_node *node = timers.treap.top;

	while (node && node->left)
		node = node->left;
	return (struct tutex_timer *)node;
}

static void fire(struct tutex_timer *timer, uint64_t now)
{
	struct tutex_fiber *fiber = (void *)((char *)timer - offsetof(struct tutex_fiber, timer));
	uint64_t left_ns = timer->realtime_ns ? realtime_left_ns(timer) : 0;

	tutex_treap_remove(&timers.treap, &timer->node);
	if (left_ns)
		insert(timer, now + left_ns);
	else if (timer->only_waker || tutex_table_withdraw(&fiber->waiter))
		tutex_worker_enqueue(fiber);
}

/* Put the fibers whose time has come in the calling worker's queue. */
void tutex_timers_fire(void)
{
	uint64_t due_ns = tutex_peek(&timers.due_ns);
	uint64_t now = due_ns == NEVER ? 0 : tutex_now_ns();
	struct tutex_timer *timer;

	if (now < due_ns)
		return;

	tutex_thread_lock(&timers.lock);
	while ((timer = earliest_timer()) && timer->node.key.offset <= now)
		fire(timer, now);
	__atomic_store_n(&timers.due_ns, timer ? timer->node.key.offset : NEVER, __ATOMIC_RELAXED);
	tutex_thread_unlock(&timers.lock);
}

uint64_t tutex_timers_due_ns(void)
{
	return __atomic_load_n(&timers.due_ns, __ATOMIC_SEQ_CST);
}

bool tutex_timers_armed(void)
{
	bool armed;

	tutex_thread_lock(&timers.lock);
	armed = timers.treap.top;
	tutex_thread_unlock(&timers.lock);
	return armed;
}

void tutex_timers_reset(void)
{
	timers = (struct timers){ .due_ns = NEVER };
}
