// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "channel.h"
#include "command.h"
#include "store.h"

static struct profile_store *store;

struct profile_store *store_create(const char *variable)
{
	store = channel_create(variable, STORE_MEMFD, sizeof(*store));
	if (!store)
		command_fail("cannot share memory with the program: %m");
	return store;
}

const struct record *reader_record(uint32_t number, enum record_type type)
{
	const uint64_t room = sizeof(store->words) - sizeof(struct record);
	uint64_t start = (uint64_t)(number - 1) * sizeof(uint64_t);
	const struct record *record;

	if (start > room)
		return NULL;
	record = store_record(store, number);
	return record->type == type && start + record->size <= room ? record : NULL;
}

uint32_t reader_next(uint32_t *slot)
{
	uint32_t number = 0;

	while (!number && *slot < STORE_SLOTS)
		number = __atomic_load_n(&store->slots[(*slot)++], __ATOMIC_ACQUIRE);
	return number;
}
