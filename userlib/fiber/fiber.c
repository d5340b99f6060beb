// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The public calls: starting and stopping the workers, and spawning and joining fibers. */
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../backend/backend.h"
#include "../backend/clock.h"
#include "../backend/process.h"
#include "../wait/wait.h"
#include "runtime.h"
#include "sanitizers.h"

/* Stacks that all began at the same place in a page would all use the same few cache sets. */
#define COLOURS 32

#define FIRST_POLL_NS 20000
#define LONGEST_POLL_NS 2000000

struct tutex_runtime tutex_runtime;
static struct tutex_runtime *const runtime = &tutex_runtime;

/* Starting and stopping. The static functions need the runtime's lock. */

/* The parent's fibers and workers are not here, and its locks may be held. */
static void forget_after_fork(void)
{
	*runtime = (struct tutex_runtime){ 0 };
	tutex_worker_forget();
	tutex_stack_forget_spares();
	tutex_timers_reset();
}

static void set_up_process(void)
{
	pthread_atfork(NULL, NULL, forget_after_fork);
	tutex_stack_catch_overflows();
}

static void stop(unsigned int threads)
{
	char *stack;

	tutex_idle_stop();
	for (unsigned int i = 0; i < threads; i++)
		pthread_join(runtime->workers[i].thread, NULL);

	while ((stack = tutex_stack_take_spare()))
		tutex_stack_unmap(stack);
	free(runtime->workers);
	runtime->workers = NULL;
}

static int start(unsigned int workers, size_t stack_size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t page = sysconf(_SC_PAGESIZE);

	pthread_once(&once, set_up_process);
	tutex_backend();
	tutex_routing_start();
	tutex_idle_reset();

	stack_size = (stack_size ?: TUTEX_FIBER_STACK_DEFAULT) + COLOURS * CACHE_LINE;
	runtime->stack_size = (stack_size + page - 1) / page * page;
	runtime->worker_count = workers ?: tutex_peek(&tutex_process()->cpus);
	runtime->workers = aligned_alloc(_Alignof(struct tutex_worker),
					 runtime->worker_count * sizeof(struct tutex_worker));
	if (!runtime->workers)
		return -ENOMEM;
	memset(runtime->workers, 0, runtime->worker_count * sizeof(struct tutex_worker));

	for_each_worker(worker) {
		int err = pthread_create(&worker->thread, NULL, tutex_worker_main, worker);

		if (err) {
			stop(worker - runtime->workers);
			return -err;
		}
	}
	return 0;
}

int tutex_fiber_start_workers(unsigned int workers, size_t stack_size)
{
	int saved_errno = errno;
	int err;

	if (workers > TUTEX_FIBER_WORKERS_MAX || stack_size > TUTEX_FIBER_STACK_MAX ||
	    (stack_size && stack_size < TUTEX_FIBER_STACK_MIN))
		return -EINVAL;

	tutex_thread_lock_plain(&runtime->lock);
	err = runtime->workers ? -EBUSY : start(workers, stack_size);
	tutex_thread_unlock_plain(&runtime->lock);
	errno = saved_errno;
	return err;
}

int tutex_fiber_stop_workers(void)
{
	if (tutex_fiber_self())
		return -EDEADLK;

	tutex_thread_lock_plain(&runtime->lock);
	while (runtime->newest) {
		runtime->stoppers++;
		tutex_thread_unlock_plain(&runtime->lock);
		tutex_sema_acquire(&runtime->all_finished);
		tutex_thread_lock_plain(&runtime->lock);
	}
	if (runtime->workers)
		stop(runtime->worker_count);
	tutex_thread_unlock_plain(&runtime->lock);
	return 0;
}

/* The list of unfinished fibers. While it has any, the workers stay. */

/* Returns its number, or a negative errno value. Gives it a spare stack if there is one. */
static int64_t register_fiber(struct tutex_fiber *fiber)
{
	int64_t number;

	tutex_thread_lock_plain(&runtime->lock);
	number = runtime->workers ? 0 : start(0, 0);
	if (!number) {
		number = ++runtime->spawned;
		fiber->stack = tutex_stack_take_spare();
		fiber->older = runtime->newest;
		if (fiber->older)
			fiber->older->newer = fiber;
		__atomic_store_n(&runtime->newest, fiber, __ATOMIC_RELAXED);
	}
	tutex_thread_unlock_plain(&runtime->lock);
	return number;
}

/* Frees its stack too. */
static void unregister_fiber(struct tutex_fiber *fiber)
{
	tutex_thread_lock_plain(&runtime->lock);
	if (fiber->stack && !tutex_stack_keep_spare(fiber->stack))
		tutex_stack_unmap(fiber->stack);

	if (fiber->older)
		fiber->older->newer = fiber->newer;
	if (fiber->newer)
		fiber->newer->older = fiber->older;
	else
		__atomic_store_n(&runtime->newest, fiber->older, __ATOMIC_RELAXED);

	for (; !runtime->newest && runtime->stoppers; runtime->stoppers--)
		tutex_sema_release(&runtime->all_finished);
	tutex_thread_unlock_plain(&runtime->lock);
}

/* Spawning and joining */

/* Make @fiber ready for its first switch. */
static int prepare(struct tutex_fiber *fiber, const char *name)
{
	int64_t number = register_fiber(fiber);

	if (number < 0)
		return (int)number;

	if (!fiber->stack)
		fiber->stack = tutex_stack_map();
	if (!fiber->stack) {
		unregister_fiber(fiber);
		return -ENOMEM;
	}

	snprintf(fiber->label, sizeof(fiber->label), name ? "fiber %lld (%.31s)" : "fiber %lld",
		 (long long)number, name);
	fiber->worker = &runtime->workers[number % runtime->worker_count];
	tutex_context_init(&fiber->context, fiber->stack,
			   runtime->stack_size - number % COLOURS * CACHE_LINE,
			   tutex_worker_run_fiber, fiber);
	return 0;
}

int tutex_fiber_spawn(tutex_fiber_t **handle, const char *name, void *(*function)(void *arg),
		      void *arg)
{
	int saved_errno = errno;
	struct tutex_fiber *fiber;
	int err = -ENOMEM;

	if (!function)
		return -EINVAL;

	fiber = malloc(sizeof(*fiber));
	if (fiber) {
		*fiber = (struct tutex_fiber){ .function = function,
					       .arg = arg,
					       .joinable = handle };
		err = prepare(fiber, name);
	}

	if (err) {
		free(fiber);
	} else {
		if (handle)
			*handle = fiber;
		if_linked(__tsan_release, fiber);
		tutex_worker_enqueue(fiber);
	}
	errno = saved_errno;
	return err;
}

/* It has returned, and its worker is off its stack. */
void tutex_fiber_finish(struct tutex_fiber *fiber)
{
	tutex_context_destroy(&fiber->context);
	unregister_fiber(fiber);
	if (fiber->joinable) {
		if_linked(__tsan_release, fiber);
		tutex_sema_release(&fiber->finished);
	} else {
		free(fiber);
	}
}

int tutex_fiber_join(tutex_fiber_t *fiber, void **result)
{
	struct tutex_fiber *self = tutex_fiber_self();

	if (fiber && fiber == self)
		return -EDEADLK;
	if (!fiber || !fiber->joinable)
		return -EINVAL;

	if (self)
		self->joining = fiber;
	tutex_sema_acquire(&fiber->finished);
	if_linked(__tsan_acquire, fiber);
	if (self)
		self->joining = NULL;

	if (result)
		*result = fiber->result;
	free(fiber);
	return 0;
}

struct tutex_fiber *tutex_fiber_parkable(void)
{
	return tutex_must_block_thread ? NULL : tutex_fiber_self();
}

void tutex_fiber_yield(void)
{
	struct tutex_fiber *self = tutex_fiber_self();

	if (self)
		tutex_fiber_give_way(self);
	else
		sched_yield();
}

/* A sleep is a wait for a unit that never comes. */
void tutex_fiber_sleep(uint64_t ns)
{
	struct timespec deadline = tutex_deadline_in(ns < INT64_MAX ? ns : INT64_MAX);
	tutex_sema_t empty = { 0 };

	tutex_task_acquire(&empty.half.units, &deadline, 0);
}

int tutex_fiber_poll(const uint32_t *word, uint32_t expected, const struct tutex_acquire_args *args)
{
	const struct timespec deadline = { args->deadline.sec, args->deadline.nsec };

	for (uint64_t ns = FIRST_POLL_NS; tutex_peek(word) == expected; ns *= 2) {
		if ((args->flags & TUTEX_TIMED) && tutex_deadline_passed(&deadline, args->flags))
			return -ETIMEDOUT;

		ns = ns < LONGEST_POLL_NS ? ns : LONGEST_POLL_NS;
		tutex_fiber_sleep(ns);
	}
	return 0;
}
