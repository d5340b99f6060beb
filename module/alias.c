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

/*
 * A Feistel network. Each round scrambles half of the bits by a hash of the
 * others. That could be undone, so no two buckets get the same number.
 */
u32 tutex_bucket_alias(u32 bucket)
{
	u32 all = BIT(tutex_table.bits) - 1;
	u32 half = all & 0x55555555;

	for (u32 round = 0; round < SHUFFLE_ROUNDS; round++, half ^= all)
		bucket ^= siphash_3u32(bucket & ~half, round, 0, &secret) & half;
	return bucket;
}

u32 tutex_slot_alias(const struct tutex_key *key, bool sema)
{
	/* All the roots of one space tell only which is its first, too little to need hiding. */
	if (sema)
		return tutex_sema_root_of(key);
	return tutex_bucket_alias(tutex_bucket_of(key) - tutex_table.buckets);
}
