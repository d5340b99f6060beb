/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing to a profile store. Nothing here waits or allocates, so a writer may die at any point. */
#ifndef TUTEX_PROFILE_STORE_H
#define TUTEX_PROFILE_STORE_H

#include "profile_format.h"
#include "support.h"

/* The store that @variable names, or NULL. Call it at start-up. */
struct profile_store *tutex_store_open(const char *variable);

/* These give record numbers, or 0 if the store is full. */
uint32_t tutex_store_add(struct profile_store *store, enum record_type type, const void *body,
			 size_t size, bool *is_new);

/* stack.c: the stack from @caller outwards. Use one @depth with each store. */
void tutex_stack_start(void);
uint32_t tutex_store_stack_of_depth(struct profile_store *store, const void *caller, int depth);

static inline uint32_t tutex_store_stack(struct profile_store *store, const void *caller)
{
	return tutex_store_stack_of_depth(store, caller, STACK_FRAMES_MAX);
}

struct location tutex_store_location(struct profile_store *store, const void *address);

static inline void tutex_site_add(struct profile_store *store, uint32_t site, uint64_t ns,
				  uint64_t count)
{
	if (site && ns)
		__atomic_fetch_add(&store_record(store, site)->ns, ns, __ATOMIC_RELAXED);
	if (site && count)
		__atomic_fetch_add(&store_record(store, site)->count, count, __ATOMIC_RELAXED);
}

static inline void tutex_store_note_limit(struct profile_store *store, enum limit_reached limit)
{
	__atomic_fetch_or(&store->limits, 1U << limit, __ATOMIC_RELAXED);
}

static inline void tutex_store_note_lock(struct profile_store *store)
{
	if (!tutex_peek(&store->saw_a_lock))
		__atomic_store_n(&store->saw_a_lock, true, __ATOMIC_RELAXED);
}

#endif /* TUTEX_PROFILE_STORE_H */
