/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Fibers: tasks with stacks of their own, run by a few worker threads.
 *
 * They mend the mutex's last fault. A fiber that must wait for a
 * tutex_mutex_t, tutex_sema_t or tutex_cond_t parks, and its thread runs
 * another, with no system call. Threads may use the same locks at the same
 * time, and may call all that is here.
 *
 * Nothing preempts a fiber: it runs until it waits, yields or returns. It may
 * go on afterwards on another thread, so rely on no thread-local variable
 * across such a call. For x86-64 and arm64; see docs/fibers.md.
 */
#ifndef TUTEX_FIBER_H
#define TUTEX_FIBER_H

#include "base.h"

#define TUTEX_FIBER_WORKERS_MAX 1024
#define TUTEX_FIBER_STACK_MIN (16UL << 10)
#define TUTEX_FIBER_STACK_DEFAULT (256UL << 10)
#define TUTEX_FIBER_STACK_MAX (1UL << 30)

typedef struct tutex_fiber tutex_fiber_t;

/*
 * Start @workers threads, for fibers with stacks of @stack_size bytes. Zeroes
 * mean one worker for each CPU, and the default size. Calling this is optional:
 * a spawn starts them so. -EINVAL, -EBUSY if they run already, -EAGAIN or -ENOMEM.
 */
TUTEX_API int tutex_fiber_start_workers(unsigned int workers, size_t stack_size);

/* Wait until every fiber has returned, then end the workers. -EDEADLK if called by a fiber. */
TUTEX_API int tutex_fiber_stop_workers(void);

/*
 * Run @function(@arg) in a new fiber. Join *@fiber once, or pass NULL for a
 * fiber that nobody joins. @name, if any, is copied and shown in reports.
 * -ENOMEM if there is no room for its stack; -EINVAL without a @function.
 */
TUTEX_API int tutex_fiber_spawn(tutex_fiber_t **fiber, const char *name,
				void *(*function)(void *arg), void *arg);

/*
 * Wait for @fiber to return, store what it returned in *@result unless that is
 * NULL, and free it. -EDEADLK if it is the caller; -EINVAL if it is NULL, or
 * was spawned for nobody to join.
 */
TUTEX_API int tutex_fiber_join(tutex_fiber_t *fiber, void **result);

/* Let the other fibers of this worker have a turn. */
TUTEX_API void tutex_fiber_yield(void);

/* Wait for at least @ns nanoseconds. */
TUTEX_API void tutex_fiber_sleep(uint64_t ns);

/* The calling fiber, or NULL on a plain thread. */
TUTEX_API tutex_fiber_t *tutex_fiber_self(void);

#endif /* TUTEX_FIBER_H */
