/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_SEMA_H
#define TUTEX_SEMA_H

#include "key.h"
#include "listing.h"

void tutex_sema_init(void);

unsigned int tutex_sema_root_of(const struct tutex_key *key);

/* How many threads wait on one semaphore, and on all of them. */
unsigned int tutex_sema_waiters_on(const struct tutex_key *key);
u64 tutex_sema_waiters(void);

/* Copy a root's treap into @listing, which is empty: each key before its left and right. */
void tutex_sema_list(unsigned int number, struct tutex_listing *listing);

#endif /* TUTEX_SEMA_H */
