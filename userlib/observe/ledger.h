/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing to a ledger. Nothing here waits or allocates, so a writer may die at any point. */
#ifndef TUTEX_LEDGER_H
#define TUTEX_LEDGER_H

#include "ledger_format.h"
#include "support.h"

/* The ledger that @variable names, or NULL. Call it at start-up. */
struct ledger *tutex_ledger_open(const char *variable);

/* These give record numbers, or 0 if the ledger is full. */
uint32_t tutex_ledger_add(struct ledger *ledger, enum record_type type, const void *body,
			  size_t size, bool *is_new);
uint32_t tutex_ledger_stack(struct ledger *ledger, const void *caller);

struct place tutex_ledger_place(struct ledger *ledger, const void *address);

static inline void tutex_ledger_reach(struct ledger *ledger, enum limit_reached limit)
{
	__atomic_fetch_or(&ledger->limits, 1U << limit, __ATOMIC_RELAXED);
}

static inline void tutex_ledger_see_lock(struct ledger *ledger)
{
	if (!tutex_peek(&ledger->saw_a_lock))
		__atomic_store_n(&ledger->saw_a_lock, true, __ATOMIC_RELAXED);
}

#endif /* TUTEX_LEDGER_H */
