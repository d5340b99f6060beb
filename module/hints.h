/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Hints let a process see that nobody waits on one of its private words, and
 * so skip the system call. They are the buckets' counts over again (table.h),
 * but on a page that the process maps, and counting only its own waiters.
 */
#ifndef TUTEX_HINTS_H
#define TUTEX_HINTS_H

#include <linux/mm_types.h>

#include "key.h"

/*
 * Count a waiter on @key, if that is a private key of a process that has hints.
 * The bucket must be locked. Returns a receipt for tutex_hint_lower().
 */
u64 tutex_hint_raise(const struct tutex_key *key);
void tutex_hint_lower(const struct tutex_key *key, u64 receipt);

int tutex_hints_mmap(struct file *file, struct vm_area_struct *vma);

#endif /* TUTEX_HINTS_H */
