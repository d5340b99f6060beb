/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What tracepoints and the snapshot show in place of secrets.
 *
 * A key's space is a kernel pointer. And tutex_key_hash() is quick rather than
 * strong: enough of its results, such as bucket numbers, would give away both
 * its seed and that pointer. So each is shown by an alias made with SipHash.
 * Aliases are equal when the things are, until the module is unloaded.
 */
#ifndef TUTEX_ALIAS_H
#define TUTEX_ALIAS_H

#include "key.h"

void tutex_alias_init(void);

u64 tutex_space_alias(const struct tutex_key *key);
u64 tutex_key_alias(const struct tutex_key *key);

/* Shuffle the buckets' numbers, and undo that. */
u32 tutex_bucket_alias(u32 bucket);
u32 tutex_bucket_behind(u32 alias);

/* The number to show for @key's root if @sema, or else for its bucket. */
u32 tutex_slot_alias(const struct tutex_key *key, bool sema);

#endif /* TUTEX_ALIAS_H */
