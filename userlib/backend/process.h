/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The library's state that a child of fork() must not inherit. The kernel zeroes
 * it in the child. An atfork handler would be too late, because the program's
 * own handlers may use locks.
 */
#ifndef TUTEX_PROCESS_H
#define TUTEX_PROCESS_H

#include "sema_table.h"

#define TUTEX_CPUS 256

struct tutex_process {
	uint32_t generation; /* never 0, and differs from the parent's */
	uint32_t cpus; /* how many the process may run on */
	struct tutex_sema_root roots[TUTEX_SEMA_ROOTS];
	const struct tutex_hints *hints; /* NULL until mapped */
	uint32_t idle_wakes;
	struct {
		bool owner_is_waking; /* see owner_preempted.c */
	} __attribute__((aligned(64))) cpu[TUTEX_CPUS];
};

struct tutex_process *tutex_process(void);

/* Normally 0, and higher in each child of fork(). */
#define tutex_fork_generation() (tutex_peek(&tutex_process()->generation) - 1)

#endif /* TUTEX_PROCESS_H */
