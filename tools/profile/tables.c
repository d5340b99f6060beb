// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every table is made the same way: label each site, and add up those with equal labels. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/kind_name.h"
#include "reader.h"

/* The width of a row's figures, and the space after them. */
#define FIGURES_WIDTH 32

struct row {
	char *label;
	uint64_t ns, waits;
};

struct table {
	struct row *rows;
	size_t count;
	uint64_t total_ns;
};

typedef void label_writer(FILE *label, const struct site *site, const char *lock, size_t depth);

/* Labels */

static const char *stackless_name(const struct site *site)
{
	if (site->role == ROLE_WAKING)
		return "(free, while a waiter woke)";
	return site->role == ROLE_UNSEEN ? "(no unlock seen)" : NULL;
}

static void label_lock(FILE *label, const struct site *site, const char *lock, size_t depth)
{
	fprintf(label, "%s (%s)\n", lock, kind_name(site->kind));
}

static void label_site(FILE *label, const struct site *site, const char *lock, size_t depth)
{
	fprintf(label, "%s\n", lock);
	if (stackless_name(site))
		fprintf(label, "%*s%s\n", FIGURES_WIDTH + 2, "", stackless_name(site));
	else
		stack_print(label, stack_named(site->stack), depth, FIGURES_WIDTH + 2);
}

static void label_folded(FILE *label, const struct site *site, const char *lock, size_t depth)
{
	const struct stack *stack = stack_named(site->stack);

	for (size_t i = stack->depth; i--;)
		fprintf(label, "%s;", stackless_name(site) ?: stack->frames[i].function);
	fprintf(label, "[%s]", lock);
}

/* Sums */

static int by_label(const void *a, const void *b)
{
	return strcmp(((const struct row *)a)->label, ((const struct row *)b)->label);
}

static int longest_first(const void *a, const void *b)
{
	uint64_t a_ns = ((const struct row *)a)->ns, b_ns = ((const struct row *)b)->ns;

	return a_ns == b_ns ? by_label(a, b) : a_ns < b_ns ? 1 : -1;
}

static struct row row_of(const struct record *record, label_writer *write_label, size_t depth)
{
	const struct site *site = (const struct site *)record->body;
	struct row row = { .ns = record->ns, .waits = record->waits };
	char *lock = lock_name(site->lock);
	size_t length;
	FILE *label = need_memory(open_memstream(&row.label, &length));

	write_label(label, site, lock, depth);
	need_memory(fclose(label) ? NULL : row.label);
	free(lock);
	return row;
}

static void merge_equal_rows(struct table *table)
{
	size_t kept = 0;

	qsort(table->rows, table->count, sizeof(struct row), by_label);
	for (struct row *row = table->rows; row < table->rows + table->count; row++) {
		if (kept && !by_label(&table->rows[kept - 1], row)) {
			table->rows[kept - 1].ns += row->ns;
			table->rows[kept - 1].waits += row->waits;
			free(row->label);
		} else {
			table->rows[kept++] = *row;
		}
	}
	table->count = kept;
}

static struct table sum_up(enum profile profile, label_writer *write_label, size_t depth)
{
	struct table table = { .rows = need_memory(calloc(STORE_SLOTS, sizeof(struct row))) };

	for (uint32_t slot = 0, number; (number = reader_next(&slot));) {
		const struct record *record = reader_record(number, RECORD_SITE);
		const struct site *site;

		if (!record || record->size != sizeof(*site))
			continue;
		site = (const struct site *)record->body;
		if ((site->role == ROLE_BLOCKED) != (profile == PROFILE_BLOCKED))
			continue;

		table.rows[table.count] = row_of(record, write_label, depth);
		table.total_ns += table.rows[table.count++].ns;
	}
	merge_equal_rows(&table);
	qsort(table.rows, table.count, sizeof(struct row), longest_first);
	return table;
}

static void free_table(const struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->rows[i].label);
	free(table->rows);
}

/* Printing */

static void print_table(FILE *out, const char *title, const char *counted, struct table table,
			size_t top)
{
	fprintf(out, "\n%s: %.3f ms\n", title, table.total_ns / 1e6);
	if (table.count)
		fprintf(out, "%12s %6s %10s  %s\n", "ms", "share", counted, "lock");

	for (size_t i = 0; i < table.count && i < top; i++) {
		const struct row *row = &table.rows[i];

		fprintf(out, "%12.3f %5.1f%% %10.0f  %s", row->ns / 1e6,
			100.0 * row->ns / (table.total_ns ?: 1), (double)row->waits / ONE_WAIT,
			row->label);
	}
	if (table.count > top)
		fprintf(out, "%*s... and %zu more\n", FIGURES_WIDTH, "", table.count - top);
	free_table(&table);
}

void tables_print_top(FILE *out, size_t top, size_t depth)
{
	print_table(out, "What was waited for", "waits", sum_up(PROFILE_BLOCKED, label_lock, 0),
		    top);
	print_table(out, "Where threads blocked", "waits",
		    sum_up(PROFILE_BLOCKED, label_site, depth), top);
	print_table(out, "Which unlocks they waited for", "times",
		    sum_up(PROFILE_UNLOCKS, label_site, depth), top);
}

void tables_print_folded(FILE *out, enum profile profile)
{
	struct table table = sum_up(profile, label_folded, 0);

	for (size_t i = 0; i < table.count; i++)
		fprintf(out, "%s %" PRIu64 "\n", table.rows[i].label, table.rows[i].ns);
	free_table(&table);
}
