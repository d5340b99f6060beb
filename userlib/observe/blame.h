/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Who is to blame for the waiting on a lock? The time of all its waiters is added
 * up, and the critical section that holds the lock meanwhile is charged with it.
 *
 * Some waiting passes while the lock is free and a waiter is still waking up, or
 * during short holds that the profiler does not look at. That goes to the
 * blocker: the longest section that the present waiters have waited for. If it
 * had been short, they would not have gone to sleep.
 *
 * Call all of these with the lock's guard held.
 */
#ifndef TUTEX_BLAME_H
#define TUTEX_BLAME_H

#include "profile_store.h"

/* A wait has begun. */
void tutex_blame_add_waiter(struct profile_store *store, struct lock_waiters *waiters,
			    uint64_t now);

/* The wait that began at @since has ended, with the lock or without. */
void tutex_blame_remove_waiter(struct lock_waiters *waiters, uint64_t since, uint64_t now);

/* The lock was free, and has been taken. */
void tutex_blame_taken(struct profile_store *store, struct lock_waiters *waiters, uint64_t now);

/*
 * The section @site is releasing the lock. If others may hold it too, @own_ns is
 * for how long this one did, or 0 if that is not known.
 */
void tutex_blame_released(struct profile_store *store, struct lock_waiters *waiters, uint32_t site,
			  uint64_t own_ns, uint64_t now);

#endif /* TUTEX_BLAME_H */
