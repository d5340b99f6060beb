/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the observers need in place of libtutex and malloc(). They cannot call
 * either, since an event may come from inside one of them.
 */
#ifndef TUTEX_OBSERVE_SUPPORT_H
#define TUTEX_OBSERVE_SUPPORT_H

#include <tutex/base.h>

#include "key.h"

_Noreturn void tutex_observer_die(const char *cause);

/* Zeroed memory that costs nothing until it is touched. A child of fork() may get it zeroed. */
void *tutex_reserve(size_t size, bool wipe_on_fork);

/* A lock that reports no events and never switches fibers. Zero is unlocked. */
void tutex_observer_lock(uint32_t *lock);
void tutex_observer_unlock(uint32_t *lock);

static inline uint32_t tutex_hash_pair(uint64_t first, uint64_t second)
{
	const struct tutex_key key = { .space = first, .offset = second };

	return tutex_key_hash(&key, 0xd1b54a32d192ed03ULL);
}

#endif /* TUTEX_OBSERVE_SUPPORT_H */
