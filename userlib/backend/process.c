// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "globals.h"
#include "process.h"

static struct tutex_process *map_once(void)
{
	struct tutex_process *first = NULL, *mine;

	mine = mmap(NULL, sizeof(*mine), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (mine == MAP_FAILED || madvise(mine, sizeof(*mine), MADV_WIPEONFORK))
		tutex_die("cannot map memory for the semaphore table");
	if (__atomic_compare_exchange_n(&tutex_globals()->process, &first, mine, false,
					__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		return mine;
	munmap(mine, sizeof(*mine));
	return first;
}

/* Several threads may get here at once, and no lock can be used yet. The first one wins. */
static __attribute__((noinline)) struct tutex_process *set_up(struct tutex_process *process)
{
	uint32_t *last_generation = &tutex_globals()->last_generation; /* a child inherits this */
	uint32_t unset = 0, generation = __atomic_add_fetch(last_generation, 1, __ATOMIC_RELAXED);
	int saved_errno = errno;
	cpu_set_t cpus;

	process = process ?: map_once();

	/* Ask about the main thread, because others are often pinned to one CPU each. */
	__atomic_store_n(&process->cpus,
			 sched_getaffinity(getpid(), sizeof(cpus), &cpus) ? CPU_SETSIZE :
									    CPU_COUNT(&cpus),
			 __ATOMIC_RELAXED);

	/* The winner undoes what the others added, because a mutex keeps only four bits of this. */
	if (__atomic_compare_exchange_n(&process->generation, &unset, generation, false,
					__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		__atomic_store_n(last_generation, generation, __ATOMIC_RELEASE);
	errno = saved_errno;
	return process;
}

struct tutex_process *tutex_process(void)
{
	struct tutex_process *process = __atomic_load_n(&tutex_globals()->process,
							__ATOMIC_ACQUIRE);

	if (tutex_likely(process && __atomic_load_n(&process->generation, __ATOMIC_ACQUIRE)))
		return process;
	return set_up(process);
}
