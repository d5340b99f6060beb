/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libtutex: a futex, a semaphore, and the ladder of locks built on them. Each
 * lock's contract and inline fast path are in its own header in tutex/locks/.
 *
 * What all of them have in common:
 *
 * - Zeroed memory is a free lock, private to the process. A lock in shared
 *   memory is set up once with its _init_shared().
 * - A deadline is absolute, on CLOCK_MONOTONIC or, with the flag
 *   TUTEX_REALTIME, on CLOCK_REALTIME. NULL means none.
 * - Errors are negative errno values. errno itself is never changed.
 * - A signal does not end the wait for a lock.
 * - An unlock does not touch the lock after it has released it, so the next
 *   owner may free it at once.
 */
#ifndef TUTEX_H
#define TUTEX_H

#include "tutex/calls.h"
#include "tutex/fiber.h"
#include "tutex/hook.h"
#include "tutex/order.h"

#endif /* TUTEX_H */
