// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

/* On 32-bit systems, every file that includes libtutex's headers refers to this. */
#ifdef TUTEX_TIME_MARK
__attribute__((weak)) void TUTEX_TIME_MARK(void)
{
}
#endif

void tutex_observer_die(const char *cause)
{
	dprintf(STDERR_FILENO, "tutex: %s\n", cause);
	abort();
}

void *tutex_reserve(size_t size, bool wipe_on_fork)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED || (wipe_on_fork && madvise(memory, size, MADV_WIPEONFORK)))
		tutex_observer_die(
			"cannot map memory to observe this program: is ulimit -v too low?");
	return memory;
}

/* The algorithm of locks/futex.c, directly on futex(2). */
enum {
	UNLOCKED,
	LOCKED,
	CONTENDED
};

/* A handler may suspend its thread or jump away. Others would then wait for our lock for ever. */
static __thread sigset_t programs_signal_mask;
static __thread unsigned int locks_held;

void tutex_observer_lock(uint32_t *lock)
{
	uint32_t expected = UNLOCKED;
	sigset_t all;

	sigfillset(&all);
	if (!locks_held++)
		pthread_sigmask(SIG_BLOCK, &all, &programs_signal_mask);

	if (tutex_cas(lock, &expected, LOCKED, __ATOMIC_ACQUIRE))
		return;
	while (__atomic_exchange_n(lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
		syscall(SYS_futex, lock, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void tutex_observer_unlock(uint32_t *lock)
{
	if (__atomic_exchange_n(lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
		syscall(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
	if (!--locks_held)
		pthread_sigmask(SIG_SETMASK, &programs_signal_mask, NULL);
}
