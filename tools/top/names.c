// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Symbols are slow to read, so a word keeps its name for as long as it stays in the tables. */
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "../lib/symtab.h"
#include "top.h"

/* A waiter that knows the word's address, which one that was requeued may not. */
static const struct waiter *addressed_waiter(const struct key *key)
{
	static const struct waiter none;

	for (size_t i = 0; i < key->waiters.count; i++)
		if (key->waiters.at[i].address && key->waiters.at[i].pid)
			return &key->waiters.at[i];
	return key->waiters.count ? key->waiters.at : &none;
}

static int by_process(const void *a, const void *b)
{
	return addressed_waiter(*(struct key *const *)a)->pid -
	       addressed_waiter(*(struct key *const *)b)->pid;
}

/* Only one process's symbols are loaded at a time, since they keep its files open. */
struct symbols {
	int pid;
	struct symtab *table;
};

static void close_symbols(struct symbols *symbols)
{
	if (symbols->pid)
		symtab_free(symbols->table);
}

static char *symbol_of(struct symbols *symbols, const struct waiter *waiter, uint64_t address)
{
	if (!waiter->pid)
		return NULL;
	if (symbols->pid != waiter->pid) {
		close_symbols(symbols);
		/* By the thread, since a process whose first thread has ended shows no mappings. */
		*symbols = (struct symbols){ waiter->pid,
					     symtab_of_process(waiter->tid ?: waiter->pid) };
	}
	return symtab_name(symbols->table, address);
}

static json_t *find_name(struct symbols *symbols, const struct key *key)
{
	const struct waiter *waiter = addressed_waiter(key);
	char *symbol = symbol_of(symbols, waiter, waiter->in_file ? waiter->address : key->offset);
	json_t *name;

	if (!symbol)
		return json_sprintf("%s0x%" PRIx64, waiter->in_file ? "file+" : "", key->offset);

	/* Any user controls these symbols, and they are printed on root's terminal. */
	for (char *c = symbol; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	name = json_string(symbol);
	free(symbol);
	return name;
}

void name_keys(struct snapshot *snapshot)
{
	static json_t *known;
	json_t *names = need_memory(json_object());
	struct symbols symbols = { 0 };

	qsort(snapshot->keys.at, snapshot->keys.count, sizeof(struct key *), by_process);
	for (size_t i = 0; i < snapshot->keys.count; i++) {
		struct key *key = snapshot->keys.at[i];
		json_t *name;
		char id[64];

		snprintf(id, sizeof(id), "%d %" PRIx64 " %" PRIx64, addressed_waiter(key)->pid,
			 key->space, key->offset);
		name = json_incref(json_object_get(known, id)) ?: find_name(&symbols, key);
		key->name = need_memory(strdup(json_string_value(need_memory(name))));
		json_object_set_new(names, id, name);
	}
	close_symbols(&symbols);
	json_decref(known);
	known = names;
}
