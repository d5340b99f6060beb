// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A map from well-mixed 64-bit keys to the highest value that each has been given. */
#include <stdlib.h>

#include "runtime.h"

struct table_slot {
	uint64_t key; /* 0: empty */
	uint32_t value;
} __attribute__((packed));

/* Growing can take seconds, which the timer must not blame on the code under test. */
_Atomic bool table_is_growing;

static struct table_slot *slot_for(const struct table *table, uint64_t key)
{
	size_t i = key;

	for (;; i++) {
		struct table_slot *slot = &table->slots[i & (table->capacity - 1)];

		if (!slot->key || slot->key == key)
			return slot;
	}
}

static void grow(struct table *table)
{
	struct table old = *table;

	table_is_growing = true;
	table->capacity = old.capacity ? 2 * old.capacity : 1024;
	table->slots = calloc(table->capacity, sizeof(*table->slots));
	if (!table->slots)
		give_up("the search ran out of memory: ask for smaller bounds");

	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key)
			*slot_for(table, old.slots[i].key) = old.slots[i];
	free(old.slots);
	table_is_growing = false;
}

/* True if @key is new, or had a lower value. */
bool table_set_max(struct table *table, uint64_t key, uint32_t value)
{
	struct table_slot *slot;

	if (2 * table->count >= table->capacity)
		grow(table);

	slot = slot_for(table, key ?: 1);
	if (slot->key && slot->value >= value)
		return false;

	table->count += !slot->key;
	*slot = (struct table_slot){ key ?: 1, value };
	return true;
}

bool table_has(const struct table *table, uint64_t key)
{
	return table->count && slot_for(table, key ?: 1)->key;
}

void table_clear(struct table *table)
{
	free(table->slots);
	*table = (struct table){ 0 };
}
