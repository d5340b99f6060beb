// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "channel.h"
#include "profile_store.h"

static char program_path[PATH_MAX];

struct profile_store *tutex_store_open(const char *variable)
{
	size_t size;
	struct profile_store *store = tutex_channel_map(variable, STORE_MEMFD, &size);

	if (!store)
		return NULL;
	if (size != sizeof(*store))
		tutex_observer_die(
			"this program's libtutex and the tutex command are different versions: relink it");

	tutex_stack_start();
	if (readlink("/proc/self/exe", program_path, sizeof(program_path) - 1) < 0)
		tutex_observer_die("cannot find this program's file through /proc/self/exe");
	return store;
}

/* Records */

static uint32_t hash_of(const char *body, size_t size)
{
	uint32_t hash = size;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, body + at, size - at < sizeof(word) ? size - at : sizeof(word));
		hash = tutex_hash_pair(hash, word);
	}
	return hash;
}

/* Write a record, but do not add it to the hash table yet. */
static uint32_t write_record(struct profile_store *store, enum record_type type, const void *body,
			     size_t size)
{
	size_t room = type == RECORD_LOCK ? sizeof(struct lock_record) : size;
	uint64_t words = (sizeof(struct record) + room + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	uint64_t start = __atomic_fetch_add(&store->words_used, words, __ATOMIC_RELAXED);
	struct record *record;

	if (start + words > STORE_WORDS || tutex_peek(&store->records) >= STORE_RECORDS) {
		tutex_store_note_limit(store, LIMIT_STORE);
		return 0;
	}

	__atomic_fetch_add(&store->records, 1, __ATOMIC_RELAXED);
	record = store_record(store, start + 1);
	record->type = type;
	record->size = size;
	memcpy(record->body, body, size);
	return start + 1;
}

uint32_t tutex_store_add(struct profile_store *store, enum record_type type, const void *body,
			 size_t size, bool *is_new)
{
	uint32_t mine = 0;

	for (uint32_t at = hash_of(body, size);; at++) {
		uint32_t *slot = &store->slots[at % STORE_SLOTS];
		uint32_t number = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
		const struct record *record;

		if (!number) {
			mine = mine ?: write_record(store, type, body, size);
			if (!mine)
				return 0;
			if (__atomic_compare_exchange_n(slot, &number, mine, false,
							__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
				if (is_new)
					*is_new = true;
				return mine;
			}
		}

		record = store_record(store, number);
		if (record->type == type && record->size == size &&
		    !memcmp(record->body, body, size))
			return number;
	}
}

/* Addresses */

struct location tutex_store_location(struct profile_store *store, const void *address)
{
	struct location location = { .address = (uintptr_t)address };
	struct dl_find_object object;
	const char *path;

	/* Unlike dladdr(), this takes no lock. */
	if (_dl_find_object((void *)address, &object))
		return location;

	path = *object.dlfo_link_map->l_name ? object.dlfo_link_map->l_name : program_path;
	location.file = tutex_store_add(store, RECORD_FILE, path, strlen(path) + 1, NULL);
	if (location.file)
		location.address -= object.dlfo_link_map->l_addr;
	return location;
}
