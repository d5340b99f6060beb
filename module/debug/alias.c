// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Aliases: what tracepoints and the snapshot show in place of secret values.
 *
 * A key's space is a kernel pointer. And tutex_key_hash() is fast but not
 * cryptographic: enough bucket numbers would reveal its seed and that pointer.
 * So both are shown through SipHash. Equal values have equal aliases, until the
 * module is unloaded.
 */
#include "debug.h"
#include "sema.h"
#include "table.h"

#define SHUFFLE_ROUNDS 8

u64 tutex_space_alias(const struct tutex_key *key)
{
	return siphash_1u64(key->space, &tutex_sema_table.secret);
}

/* One round of a Feistel network: scramble half the bits by the rest. It undoes itself. */
static u32 scramble(u32 number, u32 round)
{
	u32 half = (0x55555555U << round % 2) & (BIT(tutex_table.bits) - 1);

	return number ^ (siphash_3u32(number & ~half, round, 0, &tutex_sema_table.secret) & half);
}

u32 tutex_bucket_alias(u32 bucket)
{
	for (u32 round = 0; round < SHUFFLE_ROUNDS; round++)
		bucket = scramble(bucket, round);
	return bucket;
}

u32 tutex_bucket_from_alias(u32 alias)
{
	for (u32 round = SHUFFLE_ROUNDS; round--;)
		alias = scramble(alias, round);
	return alias;
}

/* The number to show for @key's root if @sema, or else for its bucket. */
u32 tutex_slot_alias(const struct tutex_key *key, bool sema)
{
	/* Root numbers reveal only one number below 251 for each space, so they need no alias. */
	if (sema)
		return tutex_sema_root_of(key) - tutex_sema_table.roots;
	return tutex_bucket_alias(tutex_bucket_of(key) - tutex_table.buckets);
}
