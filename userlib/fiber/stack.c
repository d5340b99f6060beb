// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A stack is a mapping whose pages cost memory only once they are touched.
 * Under it lies a guard that nobody may touch, so an overflow is a fault and
 * never a write to the neighbour.
 */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../backend/syscall.h"
#include "runtime.h"
#include "sanitizers.h"

/* Wide, so that a function with a large frame does not step over it. */
#define GUARD_SIZE (256 << 10)

#define SPARES_MAX 64

/* Stacks of finished fibers, which save the next spawns their system calls. */
static char *spares[SPARES_MAX];
static unsigned int spare_count;

static struct sigaction programs_action;

/* Returns the stack's lowest byte, or NULL. */
char *tutex_stack_map(void)
{
	char *guard = mmap(NULL, GUARD_SIZE + tutex_runtime.stack_size, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

	if (guard == MAP_FAILED)
		return NULL;
	if (!mprotect(guard + GUARD_SIZE, tutex_runtime.stack_size, PROT_READ | PROT_WRITE))
		return guard + GUARD_SIZE;

	tutex_stack_unmap(guard + GUARD_SIZE);
	return NULL;
}

void tutex_stack_unmap(char *stack)
{
	munmap(stack - GUARD_SIZE, GUARD_SIZE + tutex_runtime.stack_size);
}

/* These three need the runtime's lock. */

char *tutex_stack_take_spare(void)
{
	if (!spare_count)
		return NULL;

	if_linked(__tsan_acquire, spares[spare_count - 1]);
	return spares[--spare_count];
}

bool tutex_stack_keep_spare(char *stack)
{
	if (spare_count == SPARES_MAX)
		return false;

	if_linked(__tsan_release, stack);
	spares[spare_count++] = stack;
	return true;
}

void tutex_stack_forget_spares(void)
{
	spare_count = 0;
}

/* Overflow */

static void die_if_in_guard(const struct tutex_fiber *fiber, const char *address)
{
	static const char advice[] =
		" overflowed its stack: give tutex_fiber_start_workers() a larger stack_size";
	char cause[sizeof(fiber->label) + sizeof(advice)];

	if (!fiber || address >= fiber->stack || address < fiber->stack - GUARD_SIZE)
		return;

	memcpy(stpcpy(cause, fiber->label), advice, sizeof(advice));
	tutex_die(cause);
}

static void on_fault(int signal, siginfo_t *info, void *registers)
{
	const struct tutex_worker *worker = tutex_this_worker();
	bool sent = info->si_code <= 0; /* by kill(), and not by a fault */

	if (worker && !sent) {
		die_if_in_guard(worker->running, info->si_addr);
		die_if_in_guard(worker->previous, info->si_addr);
	}

	/*
	 * Not ours. Put the old action back, and send the signal again: not every
	 * one would repeat. Linux sends one in place of a signal that found no room
	 * on the stack.
	 */
	if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN ||
	    (programs_action.sa_flags & SA_RESETHAND)) {
		sigaction(signal, &programs_action, NULL);
		tutex_syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal, (long)info, 0, 0);
	} else if (programs_action.sa_flags & SA_SIGINFO) {
		programs_action.sa_sigaction(signal, info, registers);
	} else {
		programs_action.sa_handler(signal);
	}
}

/* Once for a process: a handler that the program sets later may pass faults on to this one. */
void tutex_stack_catch_overflows(void)
{
	struct sigaction action = { .sa_sigaction = on_fault };

	sigaction(SIGSEGV, NULL, &programs_action);
	action.sa_mask = programs_action.sa_mask;
	action.sa_flags = SA_SIGINFO | SA_ONSTACK | (programs_action.sa_flags & SA_NODEFER);
	sigaction(SIGSEGV, &action, NULL);
}
