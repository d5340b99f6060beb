/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A child of fork() inherits a lock's record of its waiters, but not those threads. */
#ifndef TUTEX_AFTER_FORK_H
#define TUTEX_AFTER_FORK_H

#include <tutex/base.h>

/*
 * Call this before joining the waiters of a private @lock. In each child, the
 * first call runs @drop_waiters while the others wait; those calls return true.
 * @generation is a word of the lock that starts as 0.
 */
bool tutex_once_after_fork(uint32_t *generation, void (*drop_waiters)(void *lock), void *lock);

#endif /* TUTEX_AFTER_FORK_H */
