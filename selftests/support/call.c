// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "support.h"

#define STACK_SIZE (256 * 1024)

static unsigned int caught;

static void *make_call(void *argument)
{
	struct call *call = argument;

	__atomic_store_n(&call->tid, gettid(), __ATOMIC_RELEASE);
	call->result = call->function(call->argument);
	__atomic_store_n(&call->returned, true, __ATOMIC_RELEASE);
	return NULL;
}

/* The thread's id is in @call->tid once it has begun. */
void call_start(struct call *call, long (*function)(void *), void *argument)
{
	pthread_attr_t attributes;

	*call = (struct call){ .function = function, .argument = argument };
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	errno = pthread_create(&call->thread, &attributes, make_call, call);
	must(errno == 0);
	pthread_attr_destroy(&attributes);
}

bool call_returned(const struct call *call)
{
	return __atomic_load_n(&call->returned, __ATOMIC_ACQUIRE);
}

long call_finish(struct call *call)
{
	errno = pthread_join(call->thread, NULL);
	must(errno == 0);
	return call->result;
}

static void count_signal(int signal)
{
	__atomic_fetch_add(&caught, 1, __ATOMIC_SEQ_CST);
}

void catch_signal(int signal, int flags)
{
	struct sigaction action = { .sa_handler = count_signal, .sa_flags = flags };

	must(sigaction(signal, &action, NULL) == 0);
}

unsigned int signals_caught(void)
{
	return __atomic_load_n(&caught, __ATOMIC_SEQ_CST);
}
