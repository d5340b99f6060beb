// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Chooses the backend. It never changes: a waiter on one could not be woken from the other. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <tutex/calls.h>
#include <unistd.h>

#include "backend.h"
#include "device.h"
#include "linux.h"
#include "syscall.h"
#include "tracepoint.h"

static enum tutex_backend chosen;

/* 0 if TUTEX_BACKEND names none. */
static enum tutex_backend wanted(void)
{
	const char *name = secure_getenv("TUTEX_BACKEND");

	if (!name || !*name)
		name = tutex_syscall(SYS_faccessat, AT_FDCWD, (long)TUTEX_DEVICE_PATH, F_OK, 0, 0,
				     0) ?
			       "linux" :
			       "device";
	if (!strcmp(name, "device"))
		return TUTEX_BACKEND_DEVICE;
	return strcmp(name, "linux") ? 0 : TUTEX_BACKEND_LINUX;
}

const char *tutex_init(void)
{
	enum tutex_backend none = 0, backend;
	const char *problem;

	if (__atomic_load_n(&chosen, __ATOMIC_ACQUIRE))
		return NULL;

	backend = wanted();
	if (!backend)
		return "TUTEX_BACKEND must be \"device\" or \"linux\"";
	problem = backend == TUTEX_BACKEND_DEVICE ? tutex_device_connect() : NULL;
	if (!problem) /* if another thread was first, its choice stays */
		tutex_cas(&chosen, &none, backend, __ATOMIC_RELEASE);
	return problem;
}

enum tutex_backend tutex_backend(void)
{
	const char *problem = tutex_likely(tutex_peek(&chosen)) ? NULL : tutex_init();

	if (problem)
		tutex_die(problem);
	return __atomic_load_n(&chosen, __ATOMIC_ACQUIRE);
}

int tutex_call(unsigned int command, void *args)
{
	enum tutex_backend backend = tutex_backend();
	int ret;

	tutex_trace_call(backend, command, args);
	ret = backend == TUTEX_BACKEND_DEVICE ? tutex_device_call(command, args) :
						tutex_linux_call(command, args);
	tutex_trace_return(command, args, ret);
	return ret;
}

void tutex_call_other_backend(unsigned int command, void *args)
{
	if (tutex_backend() == TUTEX_BACKEND_DEVICE)
		tutex_linux_call(command, args);
	else if (!tutex_device_connect())
		tutex_device_call(command, args);
}
