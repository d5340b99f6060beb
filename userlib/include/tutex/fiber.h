/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: fibers, which are tasks that wait without a system call
 *
 * Each fiber has its own stack, and a few worker threads run them all. This
 * removes the mutex's last cost, the thread switch: a fiber that must wait for
 * one of this library's locks parks, and its worker runs another.
 * Threads may use the same locks at the same time, and may make all these calls.
 *
 * Nothing preempts a fiber: it runs until it waits, yields or returns. It may
 * then continue on another thread, so do not rely on a thread-local variable
 * across such a call. Fibers exist on x86-64 and arm64.
 */
#ifndef TUTEX_FIBER_H
#define TUTEX_FIBER_H

#include "base.h"

#define TUTEX_FIBER_WORKERS_MAX 1024
#define TUTEX_FIBER_STACK_MIN (16UL << 10)
#define TUTEX_FIBER_STACK_DEFAULT (256UL << 10)
#define TUTEX_FIBER_STACK_MAX (1UL << 30)

typedef struct tutex_fiber tutex_fiber_t;

/**
 * tutex_fiber_start_workers() - start the threads that run fibers
 * @workers: how many, at most TUTEX_FIBER_WORKERS_MAX; 0 for one for each CPU
 * @stack_size: bytes in each fiber's stack, from TUTEX_FIBER_STACK_MIN to
 *              TUTEX_FIBER_STACK_MAX; 0 for TUTEX_FIBER_STACK_DEFAULT
 *
 * This call is optional: tutex_fiber_spawn() starts them with the defaults.
 *
 * Return: 0, -EINVAL, -EBUSY if they are running already, -EAGAIN or -ENOMEM.
 */
TUTEX_API int tutex_fiber_start_workers(unsigned int workers, size_t stack_size);

/**
 * tutex_fiber_stop_workers() - wait until every fiber has returned, then end the workers
 * Return: 0, or -EDEADLK if the caller is a fiber.
 */
TUTEX_API int tutex_fiber_stop_workers(void);

/**
 * tutex_fiber_spawn() - run a function in a new fiber
 * @fiber: where to store the fiber, which must be joined once; NULL if nobody will join it
 * @name: a name for reports, which is copied, or NULL
 * @function: the function to run
 * @arg: its argument
 * Return: 0, -EINVAL if @function is NULL, -ENOMEM if memory is short or earlier
 * fibers are waiting for a stack, or -EAGAIN if the workers cannot be started.
 */
TUTEX_API int tutex_fiber_spawn(tutex_fiber_t **fiber, const char *name,
				void *(*function)(void *arg), void *arg);

/**
 * tutex_fiber_join() - wait for a fiber to return, and free it
 * @fiber: a fiber from tutex_fiber_spawn()
 * @result: where to store what its function returned, or NULL
 * Return: 0, -EDEADLK if @fiber is the caller, or -EINVAL if it is NULL or was
 * not spawned to be joined.
 */
TUTEX_API int tutex_fiber_join(tutex_fiber_t *fiber, void **result);

/**
 * tutex_fiber_yield() - let this worker's other fibers run
 */
TUTEX_API void tutex_fiber_yield(void);

/**
 * tutex_fiber_sleep() - sleep, while the worker runs other fibers
 * @ns: the least time to sleep, in nanoseconds
 */
TUTEX_API void tutex_fiber_sleep(uint64_t ns);

/**
 * tutex_fiber_wait_fd() - wait until a file descriptor is ready, while the worker runs other fibers
 * @fd: the descriptor. Make it non-blocking, since another reader or writer may be first
 * @events: POLLIN, POLLOUT and so on, as for poll(2)
 * @deadline: an absolute time, or NULL for none
 * @flags: 0 or TUTEX_REALTIME
 * Return: the events that are ready, as in poll(2)'s revents; or -ETIMEDOUT, -EBADF, -EINVAL,
 * or an error of epoll, such as -EMFILE.
 */
TUTEX_API int tutex_fiber_wait_fd(int fd, short events, const struct timespec *deadline,
				  unsigned int flags);

/**
 * tutex_fiber_self() - find the calling fiber
 * Return: that fiber, or NULL on a plain thread.
 */
TUTEX_API tutex_fiber_t *tutex_fiber_self(void);

#endif /* TUTEX_FIBER_H */
