// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An undo log of an execution's writes to shared memory. It also serves to hash the state. */
#include "runtime.h"

#define ENTRIES_MAX 4096

static struct entry {
	char *address;
	uint32_t size;
	bool on_stack;
	uint64_t original;
} entries[ENTRIES_MAX];

static unsigned int count;

/* Call before writing up to 8 bytes. */
void undo_log_add(void *address, size_t size)
{
	struct entry entry = { .address = address, .size = size };

	for (unsigned int i = 0; i < count; i++)
		if (entries[i].address == address && entries[i].size == size)
			return;
	if (count == ENTRIES_MAX)
		give_up("it writes to more than 4096 words");

	for_each_thread(thread)
		entry.on_stack |= within(&stacks[thread->id], address);
	entry.original = peek(address, size);
	entries[count++] = entry;
}

void undo_log_forget(const char *start, const char *end)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < count; i++)
		if (entries[i].address < start || entries[i].address >= end)
			entries[kept++] = entries[i];
	count = kept;
}

/* Undo in reverse order, since entries may overlap. Unchanged memory may be read-only. */
void undo_log_rollback(void)
{
	while (count) {
		const struct entry *entry = &entries[--count];

		if (peek(entry->address, entry->size) != entry->original)
			poke(entry->address, entry->size, entry->original);
	}
}

static bool overlaps_earlier(const struct entry *entry)
{
	for (const struct entry *earlier = entries; earlier < entry; earlier++)
		if (overlap(earlier->address, earlier->size, entry->address, entry->size))
			return true;
	return false;
}

uint64_t undo_log_hash(void)
{
	uint64_t hash = 0;

	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		uint64_t value = peek(entry->address, entry->size);

		/* Memory that has its original value hashes as if it had never been written. */
		if (value != entry->original || entry->on_stack || overlaps_earlier(entry))
			hash += mix((uintptr_t)entry->address << 4 | entry->size, value);
	}
	return hash;
}
