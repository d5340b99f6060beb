// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs the lock suite on fibers. The linker sends that suite's calls here, so that each thread
 * which a test starts is a fiber on two workers. The test's own body stays a plain thread.
 */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <tutex.h>

#include "../../userlib/fiber/runtime.h"
#include "../support/support.h"

#define WORKERS 2
#define NO_TID (-1)
#define POLLERS_MAX 64

typeof(call_start) __real_call_start, __wrap_call_start;
typeof(call_finish) __real_call_finish, __wrap_call_finish;
typeof(nap) __real_nap, __wrap_nap;
typeof(is_asleep) __real_is_asleep, __wrap_is_asleep;
typeof(pthread_kill) __real_pthread_kill, __wrap_pthread_kill;
typeof(tutex_waiters) __real_tutex_waiters, __wrap_tutex_waiters;
typeof(tutex_semrelease) __real_tutex_semrelease, __wrap_tutex_semrelease;
typeof(tutex_fiber_park) __real_tutex_fiber_park, __wrap_tutex_fiber_park;
typeof(tutex_fiber_poll) __real_tutex_fiber_poll, __wrap_tutex_fiber_poll;

static void *make_call(void *argument)
{
	struct call *call = argument;

	call->result = call->function(call->argument);
	__atomic_store_n(&call->returned, true, __ATOMIC_RELEASE);
	return NULL;
}

void __wrap_call_start(struct call *call, long (*function)(void *), void *argument)
{
	int err = tutex_fiber_start_workers(WORKERS, 0);
	tutex_fiber_t *fiber;

	must(!err || err == -EBUSY);
	*call = (struct call){ .function = function, .argument = argument, .tid = NO_TID };
	must(tutex_fiber_spawn(&fiber, NULL, make_call, call) == 0);
	call->thread = (pthread_t)fiber;
}

long __wrap_call_finish(struct call *call)
{
	must(tutex_fiber_join((tutex_fiber_t *)call->thread, NULL) == 0);
	return call->result;
}

void __wrap_nap(int64_t delay)
{
	if (tutex_fiber_self())
		tutex_fiber_sleep(delay);
	else
		__real_nap(delay);
}

bool __wrap_is_asleep(pid_t tid)
{
	return tid == NO_TID || __real_is_asleep(tid);
}

/*
 * A signal holds a thread up until its handler returns. For a fiber, a stand-in thread runs the
 * handler, and meanwhile the fiber gets no further than the end of its wait.
 */

static tutex_fiber_t *signalled;

static void *stand_in(void *signal)
{
	raise((int)(intptr_t)signal);
	__atomic_store_n(&signalled, NULL, __ATOMIC_SEQ_CST);
	return NULL;
}

int __wrap_pthread_kill(pthread_t fiber, int signal)
{
	pthread_t thread;

	must(eventually(__sync_bool_compare_and_swap(&signalled, NULL, (tutex_fiber_t *)fiber)));
	must(pthread_create(&thread, NULL, stand_in, (void *)(intptr_t)signal) == 0);
	return pthread_detach(thread);
}

static void await_handler(void)
{
	while (__atomic_load_n(&signalled, __ATOMIC_SEQ_CST) == tutex_fiber_self()) {
		tutex_fiber_yield();
		sched_yield();
	}
}

void __wrap_tutex_fiber_park(struct tutex_fiber *self, const struct tutex_deadline *deadline,
			     unsigned int flags)
{
	__real_tutex_fiber_park(self, deadline, flags);
	await_handler();
}

/* A test counts a word's waiters. Fibers are not in the kernel: they are parked, or they poll. */

static const uint32_t *polled[POLLERS_MAX];

int __wrap_tutex_fiber_poll(const uint32_t *word, uint32_t expected,
			    const struct tutex_acquire_args *args)
{
	const uint32_t **slot = polled;
	int err;

	while (!__sync_bool_compare_and_swap(slot, NULL, word))
		must(++slot < polled + POLLERS_MAX);
	err = __real_tutex_fiber_poll(word, expected, args);
	await_handler();
	__atomic_store_n(slot, NULL, __ATOMIC_SEQ_CST);
	return err;
}

int __wrap_tutex_waiters(const void *word, unsigned int flags)
{
	int waiters = __real_tutex_waiters(word, flags);

	if (flags != TUTEX_SEMAPHORE || !strcmp(tutex_backend_name(), "device"))
		waiters += tutex_table_waiters((uintptr_t)word);
	for (int i = 0; i < POLLERS_MAX; i++)
		waiters += __atomic_load_n(&polled[i], __ATOMIC_SEQ_CST) == word;
	return waiters;
}

int __wrap_tutex_semrelease(uint32_t *word, unsigned int flags)
{
	return tutex_table_release(
		&(struct tutex_word_args){ .word = (uintptr_t)word, .flags = flags });
}
