/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that the locks know of fibers. Where a thread would sleep, a fiber parks:
 *
 *     mutex, semaphore, condition variable
 *       park a fiber in the user-space table       sema_table.c
 *         whose roots are guarded by hybrid locks  hybrid.c
 *           which put a thread to sleep            module/wait.c
 *             in a bucket that has a spinlock      module/table.c
 */
#ifndef TUTEX_PARKING_H
#define TUTEX_PARKING_H

#include <tutex/hybrid.h>

struct tutex_backoff;
struct tutex_fiber;
struct tutex_waiter;

/* NULL on a plain thread. A function, since a fiber may be on another thread by its next call. */
struct tutex_fiber *tutex_running_fiber(void);
void tutex_set_running_fiber(struct tutex_fiber *fiber);

void tutex_lock_as_thread_slow(tutex_hybrid_t *lock);

/* For the locks that parking is made of: a fiber that must wait for one keeps its thread waiting. */
static inline void tutex_lock_as_thread(tutex_hybrid_t *lock)
{
	if (!tutex_hybrid_trylock(lock))
		tutex_lock_as_thread_slow(lock);
}

/*
 * The rest is in fiber/. It is called only with a fiber in hand, and declared
 * weak, so a program that spawns none links none of it.
 */

/* A fiber's place in the table, which is not on its stack. */
struct tutex_waiter *tutex_fiber_waiter(struct tutex_fiber *fiber);

/*
 * The caller, @self, has queued its waiter. Run other fibers until whoever
 * takes that waiter out again unparks it. At the deadline, a timer does.
 */
void tutex_fiber_park(struct tutex_fiber *self, const struct tutex_deadline *deadline,
		      unsigned int flags);

/* Make @fiber runnable, even if it has yet to finish parking. With @handoff it runs next. */
void tutex_fiber_unpark(struct tutex_fiber *fiber, bool handoff);

/* A fiber's tutex_backoff_spin(). */
bool tutex_fiber_spin(struct tutex_fiber *self, struct tutex_backoff *backoff);

/* Let the fibers that are runnable have a turn. */
void tutex_fiber_give_way(struct tutex_fiber *self);

/* Nap until *@word is not @expected (0), or the deadline passes (-ETIMEDOUT). */
int tutex_fiber_poll(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
		     unsigned int flags);

#pragma weak tutex_fiber_waiter
#pragma weak tutex_fiber_park
#pragma weak tutex_fiber_unpark
#pragma weak tutex_fiber_spin
#pragma weak tutex_fiber_give_way
#pragma weak tutex_fiber_poll

#endif /* TUTEX_PARKING_H */
