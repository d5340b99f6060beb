// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing the backend. It never changes: a waiter on one could not be woken from the other. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <tutex/calls.h>
#include <unistd.h>

#include "backend.h"
#include "syscall.h"
#include "tracepoint.h"

static enum tutex_backend chosen;
static __thread uint64_t kernel_entries __attribute__((tls_model("initial-exec")));

static const char *const names[] = {
	[TUTEX_BACKEND_DEVICE] = "device",
	[TUTEX_BACKEND_LINUX] = "linux",
};

/* 0 if TUTEX_BACKEND names none. */
static enum tutex_backend wanted(void)
{
	const char *name = secure_getenv("TUTEX_BACKEND");

	if (!name || !*name) {
		long missing = tutex_syscall(SYS_faccessat, AT_FDCWD, (long)TUTEX_DEVICE_PATH, F_OK,
					     0, 0, 0);

		return missing ? TUTEX_BACKEND_LINUX : TUTEX_BACKEND_DEVICE;
	}
	if (!strcmp(name, names[TUTEX_BACKEND_DEVICE]))
		return TUTEX_BACKEND_DEVICE;
	return strcmp(name, names[TUTEX_BACKEND_LINUX]) ? 0 : TUTEX_BACKEND_LINUX;
}

const char *tutex_init(void)
{
	enum tutex_backend first = __atomic_load_n(&chosen, __ATOMIC_ACQUIRE);
	enum tutex_backend backend;

	if (first)
		return NULL;

	backend = wanted();
	if (!backend)
		return "TUTEX_BACKEND must be \"device\" or \"linux\"";
	if (backend == TUTEX_BACKEND_DEVICE) {
		const char *problem = tutex_device_connect();

		if (problem)
			return problem;
	}

	/* If another thread got there first, its choice stands. */
	tutex_cas(&chosen, &first, backend, __ATOMIC_RELEASE);
	return NULL;
}

enum tutex_backend tutex_backend(void)
{
	enum tutex_backend backend = __atomic_load_n(&chosen, __ATOMIC_ACQUIRE);
	const char *problem;

	if (tutex_likely(backend))
		return backend;

	problem = tutex_init();
	if (problem)
		tutex_die(problem);
	return __atomic_load_n(&chosen, __ATOMIC_ACQUIRE);
}

const char *tutex_backend_name(void)
{
	return names[tutex_backend()];
}

int tutex_call(unsigned int command, void *args)
{
	enum tutex_backend backend = tutex_backend();
	int result;

	tutex_trace(TUTEX_ON_CALL, WORD, args, (uint64_t)backend << 32 | command);
	if (backend == TUTEX_BACKEND_DEVICE)
		result = tutex_device_call(command, args);
	else
		result = tutex_linux_call(command, args);
	tutex_trace(TUTEX_ON_RETURN, WORD, args, (uint64_t)command << 32 | (uint32_t)result);
	return result;
}

void tutex_die_of_other_backend(void)
{
	tutex_die(
		"this shared lock was set up on another backend: give every process that uses it the same TUTEX_BACKEND");
}

void tutex_call_other_backend(unsigned int command, void *args)
{
	if (tutex_backend() == TUTEX_BACKEND_DEVICE)
		tutex_linux_call(command, args);
	else if (!tutex_device_connect())
		tutex_device_call(command, args);
	tutex_die_of_other_backend();
}

void tutex_count_kernel_entry(void)
{
	kernel_entries++;
}

uint64_t tutex_kernel_entries(void)
{
	return kernel_entries;
}
