// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every unlock adds a unit, wanted or not.
 * Verdict: two-holders
 */
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <tutex.h>

struct lock {
	atomic_int wanting;
	uint32_t units;
};

void lock(struct lock *l)
{
	if (atomic_fetch_add(&l->wanting, 1))
		while (tutex_semacquire(&l->units, NULL, 0))
			;
}

void unlock(struct lock *l)
{
	if (atomic_fetch_sub(&l->wanting, 1) > 0)
		tutex_semrelease(&l->units, TUTEX_HANDOFF);
}
