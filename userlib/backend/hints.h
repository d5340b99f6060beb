/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Skips the raw wakes that would find nobody. The module keeps the counts
 * (struct tutex_hints), so they cover every waiter, however it came to wait.
 */
#ifndef TUTEX_USERLIB_HINTS_H
#define TUTEX_USERLIB_HINTS_H

#include "globals.h"
#include "process.h"

/* True if a private wake on @word, which is aligned, is sure to return 0. */
static inline bool tutex_nobody_waits(const void *word)
{
	const struct tutex_hints *hints = __atomic_load_n(&tutex_process()->hints,
							  __ATOMIC_ACQUIRE);

	if (!hints || (uintptr_t)word >= hints->address_limit)
		return false;

	__sync_synchronize(); /* (B), see module/table.h */
	return !tutex_peek(&hints->waiters[tutex_hint_index((uintptr_t)word)]) &&
	       tutex_peek(&tutex_globals()->backend) ==
		       TUTEX_BACKEND_DEVICE; /* see device_lost.c */
}

/* Count a private wake that entered the kernel and found nobody. */
void tutex_note_idle_wake(void);

#endif /* TUTEX_USERLIB_HINTS_H */
