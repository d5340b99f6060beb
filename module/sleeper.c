// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/hrtimer.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/time_namespace.h>

#include "hooks.h"
#include "sched_flag.h"
#include "sleeper.h"

/* Convert @deadline to the kernel's clock: the caller's time namespace may add an offset. */
static ktime_t kernel_time(const struct tutex_deadline *deadline, u32 flags)
{
	struct timespec64 time = { .tv_sec = deadline->sec, .tv_nsec = deadline->nsec };
	struct timespec64 offset = {};

	if (time.tv_sec >= KTIME_SEC_MAX)
		return KTIME_MAX;
	if (!(flags & TUTEX_REALTIME))
		timens_add_monotonic(&offset);

	time = timespec64_sub(time, offset);
	return time.tv_sec < 0 ? 0 : timespec64_to_ktime(time);
}

/* Like schedule(), but with a timer set. True if the deadline has passed. */
static bool schedule_until(const struct tutex_deadline *deadline, u32 flags)
{
	clockid_t clock = flags & TUTEX_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	ktime_t expires = kernel_time(deadline, flags);

	return !schedule_hrtimeout_range_clock(&expires, current->timer_slack_ns, HRTIMER_MODE_ABS,
					       clock);
}

/*
 * Sleep until woken (0), the deadline (-ETIMEDOUT) or a signal (-ERESTART...).
 * An error is not final: a waker can still win until tutex_sleeper_give_up().
 * As in futex(2), SA_RESTART restarts only a call that has no deadline.
 */
int tutex_park(struct tutex_sleeper *sleeper, const struct tutex_deadline *deadline, u32 flags)
{
	int err = 0;

	tutex_race_point(TUTEX_RACE_QUEUED);
	while (!err) {
		/*
		 * Mark the thread as sleeping, which includes a full barrier, and
		 * only then test. If the wake comes after the test, it marks the
		 * thread as running again, and schedule() does not put it to sleep.
		 */
		set_current_state(TASK_INTERRUPTIBLE | TASK_FREEZABLE);
		if (tutex_sleeper_woken(sleeper))
			break;

		if (signal_pending(current))
			err = flags & TUTEX_TIMED ? -ERESTARTNOHAND : -ERESTARTSYS;
		else if (!(flags & TUTEX_TIMED))
			schedule();
		else if (schedule_until(deadline, flags))
			err = -ETIMEDOUT;
	}
	__set_current_state(TASK_RUNNING);
	tutex_race_point(TUTEX_RACE_LEAVING);
	return err;
}

/* Wake a sleeper that the caller has claimed. */
void tutex_unpark(struct tutex_sleeper *sleeper, enum tutex_placement placement)
{
	int wake_flags = placement == TUTEX_THIS_CPU ? TUTEX_WF_CURRENT_CPU : 0;
	struct task_struct *task = sleeper->task;
	struct wait_queue_entry entry = { .private = task };

	if (!task) {
		sleeper->unpark(sleeper);
		return;
	}

	/*
	 * Once it is WOKEN, the thread may return and even exit. So hold its
	 * task, and use a release store: no earlier access can move after it.
	 */
	get_task_struct(task);
	atomic_set_release(&sleeper->state, TUTEX_WOKEN);

	/* This is wake_up_process() with flags, which no other exported function takes. */
	default_wake_function(&entry, TASK_NORMAL, wake_flags, NULL);
	put_task_struct(task);
}

/* Stop the current thread's wait. False if a waker came first; the sleeper is then WOKEN. */
bool tutex_sleeper_give_up(struct tutex_sleeper *sleeper)
{
	/* The swap's barriers are redundant: a waker that loses only skips this sleeper. */
	if (tutex_sleeper_waiting(sleeper) &&
	    atomic_cmpxchg(&sleeper->state, TUTEX_WAITING, TUTEX_GAVE_UP) == TUTEX_WAITING) {
		tutex_race_point(TUTEX_RACE_GAVE_UP);
		return true;
	}

	/* While it is CLAIMED, the waker still uses the sleeper. */
	while (!tutex_sleeper_woken(sleeper)) {
		set_current_state(TASK_UNINTERRUPTIBLE);
		if (!tutex_sleeper_woken(sleeper))
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	return false;
}
