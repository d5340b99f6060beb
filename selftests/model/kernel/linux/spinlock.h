/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A spinlock is an acquire and a release, and no full barrier.
 *
 * A waiter sleeps here, because that is quicker to check than spinning. The sleep is a full
 * barrier, but it hides nothing: the checker also runs the schedule in which that waiter comes
 * later, and finds the lock free.
 */
#ifndef MODEL_LINUX_SPINLOCK_H
#define MODEL_LINUX_SPINLOCK_H

#include <linux/sched.h>

enum {
	SPIN_FREE,
	SPIN_HELD,
	SPIN_CONTENDED
};

typedef struct {
	int state;
} spinlock_t;

#define spin_lock_init(lock) ((lock)->state = SPIN_FREE)
#define spin_lock_nested(lock, subclass) spin_lock(lock)

/* An access without the lock is reported as a data race. */
#define lockdep_assert_held(lock)

static inline void spin_lock(spinlock_t *lock)
{
	preempt_disable();
	if (__atomic_exchange_n(&lock->state, SPIN_HELD, __ATOMIC_ACQUIRE) == SPIN_FREE)
		return;

	while (__atomic_exchange_n(&lock->state, SPIN_CONTENDED, __ATOMIC_ACQUIRE) != SPIN_FREE)
		syscall(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, SPIN_CONTENDED, NULL);
}

static inline void spin_unlock(spinlock_t *lock)
{
	if (__atomic_exchange_n(&lock->state, SPIN_FREE, __ATOMIC_RELEASE) == SPIN_CONTENDED)
		syscall(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
	preempt_enable();
}

#endif /* MODEL_LINUX_SPINLOCK_H */
