/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Everything that the core calls in the rest of the module. Waiting and waking
 * would still be correct if these did nothing, so skip them on a first reading.
 */
#ifndef TUTEX_HOOKS_H
#define TUTEX_HOOKS_H

#include <linux/percpu.h>
#include <linux/poll.h>

#include "sleeper.h"
#include "word.h"

/* The rest of the device. */
void tutex_features_init(void);
void tutex_features_exit(void);
int tutex_file_open(struct inode *inode, struct file *file);
int tutex_file_release(struct inode *inode, struct file *file);
__poll_t tutex_file_poll(struct file *file, poll_table *table);
int tutex_file_mmap(struct file *file, struct vm_area_struct *vma);
long tutex_other_ioctl(struct file *file, unsigned int command, void __user *user_args);

/* A waiter is about to join, or has left, the futex queue of @key. Its bucket is locked. */
u64 tutex_announce_waiter(const struct tutex_key *key);
void tutex_retract_waiter(const struct tutex_key *key, u64 cookie);

enum tutex_event {
	TUTEX_FUTEX_QUEUED,
	TUTEX_FUTEX_WOKEN,
	TUTEX_FUTEX_LEFT,
	TUTEX_SEMA_QUEUED_LAST,
	TUTEX_SEMA_QUEUED_FIRST,
	TUTEX_SEMA_WOKEN,
	TUTEX_SEMA_LEFT,
	TUTEX_SEMA_TICKET_GIVEN,
	TUTEX_SEMA_TICKET_USED,
};

/* What happened to a sleeper, and what the current thread's wait or acquire returns. */
void tutex_report(enum tutex_event event, struct tutex_sleeper *sleeper,
		  const struct tutex_word *word);
void tutex_report_result(int result);

DECLARE_PER_CPU(struct tutex_stats, tutex_cpu_stats);
#define tutex_count(stat) this_cpu_inc(tutex_cpu_stats.value[stat])

/* Points where a test can stop a thread and run another, to force one order of a race. */
enum tutex_race {
	TUTEX_RACE_COUNTED, /* counted, but has not read the word */
	TUTEX_RACE_QUEUED, /* queued, but not asleep */
	TUTEX_RACE_LEAVING, /* stopped sleeping, but has not given up */
	TUTEX_RACE_GAVE_UP, /* gave up, but may still be queued */
	TUTEX_RACE_UNLINKING, /* knows its bucket, but has not locked it */
	TUTEX_RACE_PAUSED, /* a walk along a queue has dropped the lock */
};

extern void (*tutex_race_hook)(enum tutex_race race);

static inline void tutex_race_point(enum tutex_race race)
{
#if IS_BUILTIN(CONFIG_KUNIT)
	void (*hook)(enum tutex_race race) = READ_ONCE(tutex_race_hook);

	if (hook)
		hook(race);
#endif
}

#endif /* TUTEX_HOOKS_H */
