/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Going to sleep (parking) and being woken (unparking), for both tables.
 *
 * A wake can race with a timeout, a signal, or another wake. One
 * compare-and-swap out of WAITING decides every such race:
 *
 *                 a waker, under            the same waker, after
 *                 its table's lock          dropping that lock
 *       WAITING ------------------> CLAIMED ----------------------> WOKEN
 *          |
 *          +--- the sleeper ------> GAVE_UP
 *
 * So if a wake counts a sleeper, that sleeper's call returns success, and if a
 * call times out, no wake has counted it. A sleeper lives on its thread's
 * stack, and the thread does not return while it is CLAIMED. So a waker can
 * collect sleepers on a list, and do the slow part of waking with no lock held.
 */
#ifndef TUTEX_SLEEPER_H
#define TUTEX_SLEEPER_H

#include <linux/atomic.h>
#include <linux/jiffies.h>
#include <linux/sched.h>

#include "tutex_abi.h"

enum tutex_sleeper_state {
	TUTEX_GAVE_UP,
	TUTEX_WAITING,
	TUTEX_CLAIMED,
	TUTEX_WOKEN
};

struct tutex_sleeper {
	atomic_t state;
	struct task_struct *task; /* the sleeping thread, or NULL */
	unsigned long since; /* when the wait began, in jiffies */

	/* Only without a thread: the function that makes it WOKEN, and the process it is for. */
	void (*unpark)(struct tutex_sleeper *sleeper);
	struct pid *owner;

	/* The waker writes these, while the state is CLAIMED. */
	struct list_head link;
	unsigned int result;
};

#define TUTEX_SLEEPER_CURRENT                                                          \
	{                                                                              \
		.state = ATOMIC_INIT(TUTEX_WAITING), .task = current, .since = jiffies \
	}

enum tutex_placement {
	TUTEX_ANY_CPU, /* the scheduler chooses where the woken thread runs */
	TUTEX_THIS_CPU, /* it runs on the waker's CPU, which the waker is about to give up */
};

static inline bool tutex_sleeper_waiting(const struct tutex_sleeper *sleeper)
{
	return atomic_read(&sleeper->state) == TUTEX_WAITING;
}

/*
 * An acquire load. If it reads what the release store in tutex_unpark() wrote,
 * then all that the waker did before that store is complete and visible here.
 */
static inline bool tutex_sleeper_woken(const struct tutex_sleeper *sleeper)
{
	return atomic_read_acquire(&sleeper->state) == TUTEX_WOKEN;
}

/* If this succeeds, the caller must call tutex_unpark() without blocking on anything first. */
static inline bool tutex_sleeper_claim(struct tutex_sleeper *sleeper, unsigned int result)
{
	/* Its barriers are redundant: the table's lock and tutex_unpark() give the order. */
	if (atomic_cmpxchg(&sleeper->state, TUTEX_WAITING, TUTEX_CLAIMED) != TUTEX_WAITING)
		return false;

	sleeper->result = result;
	return true;
}

/*
 * A CLAIMED sleeper waits for its waker, even past a deadline or a SIGKILL. So
 * a waker turns preemption off from before it unlocks until it has unparked.
 * PREEMPT_RT forbids that: there a spinlock may sleep, and ->unpark may take one.
 */
static inline void tutex_preempt_disable(void)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_disable();
}

static inline void tutex_preempt_enable(void)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_enable();
}

int tutex_park(struct tutex_sleeper *sleeper, const struct tutex_deadline *deadline, u32 flags);
void tutex_unpark(struct tutex_sleeper *sleeper, enum tutex_placement placement);
bool tutex_sleeper_give_up(struct tutex_sleeper *sleeper);

#endif /* TUTEX_SLEEPER_H */
