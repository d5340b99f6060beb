/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A key names a word in a way that its waiters and wakers all agree on. */
#ifndef TUTEX_KEY_H
#define TUTEX_KEY_H

#include "portable.h"
#include "tutex_abi.h"

struct tutex_key {
	__u64 space; /* an address space or a file; compared, never dereferenced */
	__u64 offset; /* in bytes */
};

static inline bool tutex_key_equal(const struct tutex_key *a, const struct tutex_key *b)
{
	return a->offset == b->offset && a->space == b->space;
}

static inline bool tutex_key_less(const struct tutex_key *a, const struct tutex_key *b)
{
	return a->space != b->space ? a->space < b->space : a->offset < b->offset;
}

/*
 * In a product, each bit affects only higher bits, so the high half is XORed
 * into the low half between rounds. The result's top bits are the best mixed.
 */
static inline __u32 tutex_key_hash(const struct tutex_key *key, __u64 seed)
{
	const __u64 golden_ratio = 0x9e3779b97f4a7c15ULL;
	__u64 mix = (key->offset + key->space * seed) * (seed | 1);

	return ((mix ^ (mix >> 32)) * golden_ratio) >> 32;
}

/*
 * Which root of a semaphore table holds @key. As in Go, neighbouring words go
 * to neighbouring roots, and the number of roots is prime so that the
 * semaphores in an array of structures spread over all of them.
 */
static inline unsigned int tutex_key_root(const struct tutex_key *key, __u64 seed)
{
	const struct tutex_key origin = { .space = key->space };
	__u32 first_root = tutex_key_hash(&origin, seed) % TUTEX_SEMA_ROOTS;

	return (first_root + (__u32)(key->offset / 4) % TUTEX_SEMA_ROOTS) % TUTEX_SEMA_ROOTS;
}

#endif /* TUTEX_KEY_H */
