// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "channel.h"
#include "ledger.h"

/* Room for the observer's own frames, which are dropped. */
#define OWN_FRAMES_MAX 16

static char program_path[PATH_MAX];
static bool can_unwind;

struct frames {
	void *addresses[OWN_FRAMES_MAX + STACK_FRAMES_MAX + 1];
	int count;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	struct frames *frames = argument;
	void *address = (void *)_Unwind_GetIP(context);

	if (!address || frames->count == sizeof(frames->addresses) / sizeof(address))
		return _URC_END_OF_STACK;
	frames->addresses[frames->count++] = address;
	return _URC_NO_REASON;
}

/* Not backtrace(), which calls the program's unwinder: see build.mk. */
static void unwind(struct frames *frames)
{
	frames->count = 0;
	if (can_unwind)
		_Unwind_Backtrace(add_frame, frames);
}

struct ledger *tutex_ledger_open(const char *variable)
{
	size_t size;
	struct ledger *ledger = tutex_channel_map(variable, LEDGER_MEMFD, &size);
	struct dl_find_object us;
	struct frames frames;

	if (!ledger)
		return NULL;
	if (size != sizeof(*ledger))
		tutex_observer_die(
			"this program's libtutex and the tutex command are different versions");

	/* gcc -static leaves out the index of the unwind tables, and the unwinder may then abort. */
	can_unwind = !_dl_find_object(tutex_ledger_open, &us) && us.dlfo_eh_frame;

	/* The unwinder initializes itself on first use, which must not happen inside malloc(). */
	unwind(&frames);
	if (readlink("/proc/self/exe", program_path, sizeof(program_path) - 1) < 0)
		tutex_observer_die("cannot find this program's file through /proc/self/exe");
	return ledger;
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

/* Write a record that nobody can find yet. */
static uint32_t draft(struct ledger *ledger, enum record_type type, const void *body, size_t size)
{
	uint64_t words = (sizeof(struct record) + size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	uint64_t start = __atomic_fetch_add(&ledger->words_used, words, __ATOMIC_RELAXED);
	struct record *record;

	if (start + words > LEDGER_WORDS || tutex_peek(&ledger->records) >= LEDGER_RECORDS) {
		tutex_ledger_reach(ledger, LIMIT_LEDGER);
		return 0;
	}

	__atomic_fetch_add(&ledger->records, 1, __ATOMIC_RELAXED);
	record = ledger_record(ledger, start + 1);
	record->type = type;
	record->size = size;
	memcpy(record->body, body, size);
	return start + 1;
}

uint32_t tutex_ledger_add(struct ledger *ledger, enum record_type type, const void *body,
			  size_t size, bool *is_new)
{
	uint32_t mine = 0;

	for (uint32_t at = hash_of(body, size);; at++) {
		uint32_t *slot = &ledger->slots[at % LEDGER_SLOTS];
		uint32_t number = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
		const struct record *record;

		if (!number) {
			mine = mine ?: draft(ledger, type, body, size);
			if (!mine)
				return 0;
			if (__atomic_compare_exchange_n(slot, &number, mine, false,
							__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
				if (is_new)
					*is_new = true;
				return mine;
			}
		}

		record = ledger_record(ledger, number);
		if (record->type == type && record->size == size &&
		    !memcmp(record->body, body, size))
			return number;
	}
}

/* Addresses */

struct place tutex_ledger_place(struct ledger *ledger, const void *address)
{
	struct place place = { .address = (uintptr_t)address };
	struct dl_find_object object;
	const char *path;

	/* Unlike dladdr(), this takes no lock. */
	if (_dl_find_object((void *)address, &object))
		return place;

	path = *object.dlfo_link_map->l_name ? object.dlfo_link_map->l_name : program_path;
	place.file = tutex_ledger_add(ledger, RECORD_FILE, path, strlen(path) + 1, NULL);
	if (place.file)
		place.address -= object.dlfo_link_map->l_addr;
	return place;
}

uint32_t tutex_ledger_stack(struct ledger *ledger, const void *caller)
{
	struct place places[STACK_FRAMES_MAX];
	struct frames frames;
	int at = 0, depth = 0;

	unwind(&frames);
	while (at < frames.count && frames.addresses[at] != caller)
		at++;

	/* The byte before a return address is in the call. Without unwind tables, that is all. */
	places[depth++] = tutex_ledger_place(ledger, (const char *)caller - 1);
	while (++at < frames.count && depth < STACK_FRAMES_MAX)
		places[depth++] = tutex_ledger_place(ledger, (char *)frames.addresses[at] - 1);
	if (at < frames.count)
		tutex_ledger_reach(ledger, LIMIT_FRAMES);
	return tutex_ledger_add(ledger, RECORD_STACK, places, depth * sizeof(*places), NULL);
}
