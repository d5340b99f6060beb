/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For sleep.c and sleep_unit.c: who may be waiting where, and how a sleep may end. */
#ifndef TUTEX_SLEEPERS_H
#define TUTEX_SLEEPERS_H

#include <errno.h>

#include "../backend/process.h"
#include "../backend/sema_table.h"

/* Other processes cannot see our table, so nobody waits in it for a shared lock. */
static inline bool fibers_may_wait(unsigned int flags)
{
	return !(flags & TUTEX_SHARED) &&
	       __atomic_load_n(&tutex_process()->has_fibers, __ATOMIC_SEQ_CST);
}

/* Threads count themselves into the kernel, so that a wake among fibers needs no system call. */
static inline void count_in_kernel(const uint32_t *word, int change)
{
	__atomic_fetch_add(&tutex_table_root((uintptr_t)word)->in_kernel, change, __ATOMIC_SEQ_CST);
}

static inline int woken_or_timed_out(int err)
{
	if (err == -ETIMEDOUT)
		return err;
	if (err && err != -EAGAIN)
		tutex_die("cannot sleep on a lock: it is misaligned, or its memory is gone");
	return 0;
}

#endif /* TUTEX_SLEEPERS_H */
