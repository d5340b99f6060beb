// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/random.h>
#include <linux/siphash.h>

#include "alias.h"
#include "sema.h"
#include "table.h"

#define SHUFFLE_ROUNDS 8

static siphash_key_t secret __read_mostly;

void tutex_alias_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
}

u64 tutex_space_alias(const struct tutex_key *key)
{
	return siphash_1u64(key->space, &secret);
}

u64 tutex_key_alias(const struct tutex_key *key)
{
	return siphash_2u64(key->space, key->offset, &secret);
}

/* One round of a Feistel network: scramble half the bits by the rest. It undoes itself. */
static u32 scramble(u32 number, u32 round)
{
	u32 half = (0x55555555U << round % 2) & (BIT(tutex_table.bits) - 1);

	return number ^ (siphash_3u32(number & ~half, round, 0, &secret) & half);
}

u32 tutex_bucket_alias(u32 bucket)
{
	for (u32 round = 0; round < SHUFFLE_ROUNDS; round++)
		bucket = scramble(bucket, round);
	return bucket;
}

u32 tutex_bucket_behind(u32 alias)
{
	for (u32 round = SHUFFLE_ROUNDS; round--;)
		alias = scramble(alias, round);
	return alias;
}

u32 tutex_slot_alias(const struct tutex_key *key, bool sema)
{
	/* All the roots of one space tell only which is its first, too little to need hiding. */
	if (sema)
		return tutex_sema_root_of(key);
	return tutex_bucket_alias(tutex_bucket_of(key) - tutex_table.buckets);
}
