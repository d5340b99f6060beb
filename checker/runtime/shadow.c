// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Shadow memory: a record for each word that an execution uses. It also undoes the writes. */
#include "runtime.h"

#define WORDS_MAX (2 << 20)

struct word shadow[WORDS_MAX], *shadow_end = shadow;
struct word *shadow_buckets[SHADOW_BUCKETS];

struct word *shadow_add(const void *address)
{
	struct word *word;

	if (shadow_end == shadow + WORDS_MAX)
		out_of_room("it uses more than 16 MiB of shared data");

	word = shadow_end++;
	*word = (struct word){ .address = word_start(address), .next = *shadow_bucket(address) };
	*shadow_bucket(address) = word;
	return word;
}

/* Call before writing to these bytes. */
void shadow_save(void *address, size_t size)
{
	while (size) {
		struct word *word = shadow_of(address);
		size_t offset = (char *)address - word->address;
		size_t piece = size < 8 - offset ? size : 8 - offset;
		uint64_t fresh = UINT64_MAX >> (64 - 8 * piece) << 8 * offset & ~word->written;

		word->original = (word->original & ~fresh) | (peek(word->address, 8) & fresh);
		word->written |= fresh;
		address += piece;
		size -= piece;
	}
}

/* The bits of @word that this execution has changed. */
static uint64_t changes_to(const struct word *word)
{
	return word->written ? (peek(word->address, 8) ^ word->original) & word->written : 0;
}

/* Restore memory, and forget every word. Unchanged memory may be read-only. */
void shadow_rollback(void)
{
	for_each_word(word) {
		if (changes_to(word))
			poke(word->address, 8, peek(word->address, 8) ^ changes_to(word));
		*shadow_bucket(word->address) = NULL;
	}
	shadow_end = shadow;
}

/* Memory that has its original value hashes as if it had never been written. Stacks have none. */
uint64_t shadow_hash(void)
{
	uint64_t hash = 0;

	for_each_word(word) {
		if (word->written && stack_owner(word->address))
			hash += mix((uintptr_t)word->address + word->written,
				    peek(word->address, 8) & word->written);
		else if (changes_to(word))
			hash += mix((uintptr_t)word->address, changes_to(word));
	}
	return hash;
}
