// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lock_index.h"

struct lock_index *tutex_lock_index;
static struct profile_store *store;

void tutex_lock_index_start(struct profile_store *for_records)
{
	store = for_records;
	tutex_lock_index = tutex_reserve(sizeof(*tutex_lock_index), true);
}

uint32_t tutex_process_number(void)
{
	uint32_t number = tutex_peek(&tutex_lock_index->process);

	if (!number)
		tutex_cas(&tutex_lock_index->process, &number,
			  __atomic_add_fetch(&store->processes, 1, __ATOMIC_RELAXED),
			  __ATOMIC_RELAXED);
	return tutex_peek(&tutex_lock_index->process);
}

/* NULL if @address has no entry, and none is to be added or there is no room. */
static struct index_entry *find_entry(const void *address, bool add)
{
	struct lock_index *index = tutex_lock_index;

	for (size_t at = tutex_index_home(address) - index->entries;; at++) {
		struct index_entry *entry = &index->entries[at % (1 << INDEX_BITS)];
		const void *owner = tutex_peek(&entry->address);

		if (!owner && (!add || tutex_peek(&index->used) >= 1 << (INDEX_BITS - 1)))
			return NULL;
		if (!owner && tutex_cas(&entry->address, &owner, address, __ATOMIC_RELAXED))
			__atomic_fetch_add(&index->used, 1, __ATOMIC_RELAXED);
		else if (owner != address)
			continue;
		return entry;
	}
}

static uint32_t add_record(struct lock_key key)
{
	key.process = tutex_process_number();
	return tutex_store_add(store, RECORD_LOCK, &key, sizeof(key), NULL);
}

static uint32_t add_lock(struct index_entry *entry, const struct tutex_event *event)
{
	struct lock_key key = { .lock = tutex_store_location(store, event->object),
				.kind = tutex_canonical_kind(event->kind) };
	uint32_t old = tutex_peek(&entry->record), number;

	if (!key.lock.file && event->kind != TUTEX_KIND_JOIN) {
		key.origin = __atomic_exchange_n(&entry->created_at, 0, __ATOMIC_RELAXED);
		key.was_created = !!key.origin;
		key.origin = key.origin ?: tutex_store_stack(store, event->caller);
	}
	number = add_record(key);

	/* Two threads can use a lock for the first time at once. */
	if (!number || !tutex_cas(&entry->record, &old, number, __ATOMIC_ACQ_REL))
		return tutex_peek(&entry->record);
	__atomic_fetch_add(&store_lock(store, number)->lives, 1, __ATOMIC_RELAXED);
	return number;
}

uint32_t tutex_lock_record(const struct tutex_event *event)
{
	struct index_entry *entry = find_entry(event->object, true);
	uint32_t number = entry ? __atomic_load_n(&entry->record, __ATOMIC_ACQUIRE) : 0;

	if (number && store_lock(store, number)->key.kind == tutex_canonical_kind(event->kind))
		return number;

	/* A program can have any number of locks, so keep half of the records for stacks and sites. */
	if (entry && tutex_peek(&store->records) < STORE_RECORDS / 2)
		return add_lock(entry, event);
	tutex_store_note_limit(store, LIMIT_LOCKS);
	return add_record((struct lock_key){ .kind = tutex_canonical_kind(event->kind) });
}

void tutex_lock_forget(const struct tutex_event *event)
{
	struct index_entry *entry = find_entry(event->object, event->value);

	if (!entry)
		return;
	entry->created_at = event->value ? tutex_store_stack(store, event->caller) : 0;
	__atomic_store_n(&entry->record, 0, __ATOMIC_RELAXED);
}
