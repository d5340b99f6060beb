// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process.h"

static struct tutex_process *mapping;
static uint32_t last_generation; /* this one a child does inherit */

static struct tutex_process *map_once(void)
{
	struct tutex_process *first = __atomic_load_n(&mapping, __ATOMIC_ACQUIRE);
	struct tutex_process *mine;

	if (first)
		return first;

	mine = mmap(NULL, sizeof(*mine), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (mine == MAP_FAILED || madvise(mine, sizeof(*mine), MADV_WIPEONFORK))
		tutex_die("cannot map memory for the semaphore table");

	if (__atomic_compare_exchange_n(&mapping, &first, mine, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return mine;
	munmap(mine, sizeof(*mine));
	return first;
}

/* The main thread's, since others are often pinned to one CPU each. */
static uint32_t count_cpus(void)
{
	cpu_set_t allowed;

	/* This fails only if the machine has more CPUs than the set can hold. */
	return sched_getaffinity(getpid(), sizeof(allowed), &allowed) ? CPU_SETSIZE :
									CPU_COUNT(&allowed);
}

/* Several threads may get here at once, and there is no lock to be had yet. The first wins. */
static __attribute__((noinline)) struct tutex_process *set_up(void)
{
	int saved_errno = errno;
	struct tutex_process *process = map_once();
	uint32_t cpus = count_cpus();
	uint32_t generation = __atomic_add_fetch(&last_generation, 1, __ATOMIC_RELAXED);
	uint32_t unset = 0;

	__atomic_store_n(&process->cpus, cpus, __ATOMIC_RELAXED);

	/*
	 * Each rival has added one to last_generation. The winner undoes that, since a
	 * mutex keeps only four bits of a generation, and a child's must differ in those.
	 */
	if (__atomic_compare_exchange_n(&process->generation, &unset, generation, false,
					__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		__atomic_store_n(&last_generation, generation, __ATOMIC_RELEASE);
	errno = saved_errno;
	return process;
}

struct tutex_process *tutex_process(void)
{
	struct tutex_process *process = __atomic_load_n(&mapping, __ATOMIC_ACQUIRE);

	if (tutex_likely(process && __atomic_load_n(&process->generation, __ATOMIC_ACQUIRE)))
		return process;
	return set_up();
}
