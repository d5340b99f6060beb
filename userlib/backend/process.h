/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the library knows that is true of this process only. The kernel zeroes
 * it in a child of fork(), which is sooner than any atfork handler could: the
 * program's own handlers may use locks.
 */
#ifndef TUTEX_PROCESS_H
#define TUTEX_PROCESS_H

#include <tutex/hybrid.h>

#include "treap.h"

struct tutex_sema_root {
	tutex_hybrid_t lock; /* guards the treap */
	uint32_t nwait; /* those queued, and those about to be; read without the lock */
	struct tutex_treap treap;
	uint32_t blocked_threads; /* those queued that are not fibers, and have no deadline */
	uint32_t in_kernel; /* threads asleep on this root's words in the kernel's tables */
} __attribute__((aligned(64)));

#define TUTEX_CPU_MARKS 256

struct tutex_process {
	uint32_t generation; /* never 0, and differs from the parent's */
	uint32_t cpus; /* how many the process may run on */
	bool has_fibers; /* set before the first is spawned, and never cleared */
	struct tutex_sema_root roots[TUTEX_SEMA_ROOTS];
	const struct tutex_hints *hints; /* NULL until mapped */
	uint32_t idle_wakes;
	struct {
		bool owner_is_waking; /* see displaced.c */
	} __attribute__((aligned(64))) cpu[TUTEX_CPU_MARKS];
};

struct tutex_process *tutex_process(void);

#endif /* TUTEX_PROCESS_H */
