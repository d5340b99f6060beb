// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every table is made the same way: label each record, and add up those with equal labels. */
#include <string.h>
#include <sys/param.h>

#include "../lib/array.h"
#include "../lib/kind_name.h"
#include "../lib/lock_figures.h"
#include "reader.h"

/* The width of a row's figures, and the space after them. */
#define FIGURES_WIDTH 32

struct row {
	char *label;
	uint64_t count; /* of waits, holds or locks */
	struct lock_figures figures; /* a site has only @wait_ns */
	bool is_idle;
};

struct table {
	ARRAY(struct row) rows;
	uint64_t total_ns;
};

/* Which sites go into a table, and how they are labelled. */
struct query {
	enum role role;
	bool without_idle, only_idle, folded;
	size_t depth; /* of the stack that names a lock */
	size_t site_depth;
};

/* Locks */

static const struct lock_record *lock_at(uint32_t number)
{
	const struct record *record = reader_record(number, RECORD_LOCK);

	return record ? (const struct lock_record *)record->body : NULL;
}

static const struct site *site_at(uint32_t number)
{
	const struct record *record = reader_record(number, RECORD_SITE);

	return record ? (const struct site *)record->body : NULL;
}

static bool is_idle(const struct lock_record *lock)
{
	switch (lock->key.kind) {
	case TUTEX_KIND_WORD:
	case TUTEX_KIND_COND:
	case TUTEX_KIND_JOIN:
	case TUTEX_KIND_BARRIER:
		return true;
	case TUTEX_KIND_SEMA:
		return semaphore_is_signal(lock->returns, lock->signals,
					   howmany(lock->acquisitions, lock->lives ?: 1));
	default:
		return false;
	}
}

/* Locks with no symbol are named by where they came from, which also groups them. */
static void print_lock_name(FILE *label, const struct lock_key *key, size_t depth)
{
	const struct stack *origin = stack_innermost(key->origin, depth);
	char *name;

	if (key->kind == TUTEX_KIND_JOIN) {
		fputs("the end of a thread", label);
		return;
	}
	if (!key->origin) {
		name = lock_name(key->lock);
		fputs(name, label);
		free(name);
		return;
	}

	fputs(key->was_created ? "created in " : "first used in ", label);
	for (size_t i = 0; i < depth && i < origin->depth; i++) {
		name = frame_name(&origin->frames[i]);
		fprintf(label, "%s%s", i ? " from " : "", name);
		free(name);
	}
}

/* Rows */

static char *label_of(const struct lock_record *lock, const struct stack *stack,
		      const struct query *query)
{
	char *result = NULL;
	size_t length;
	FILE *label = need_memory(open_memstream(&result, &length));

	if (query->folded) {
		for (size_t i = stack->depth; i--;)
			fprintf(label, "%s;", stack->frames[i].function);
		fputc('[', label);
		print_lock_name(label, &lock->key, query->depth);
		fputc(']', label);
	} else if (stack) {
		print_lock_name(label, &lock->key, query->depth);
		fputc('\n', label);
		stack_print(label, stack, query->site_depth, FIGURES_WIDTH + 2);
	} else {
		print_lock_name(label, &lock->key, query->depth);
		fprintf(label, " (%s)", kind_name(lock->key.kind));
	}
	return need_memory(fclose(label) ? NULL : result);
}

static void add_row(struct table *table, const struct query *query, const struct lock_record *lock,
		    const struct stack *stack, struct row row)
{
	if (is_idle(lock) ? query->without_idle : query->only_idle)
		return;
	row.label = label_of(lock, stack, query);
	table->total_ns += row.figures.wait_ns;
	ARRAY_PUSH(&table->rows, row);
}

static void add_site(struct table *table, const struct query *query, uint32_t number,
		     struct row row)
{
	const struct site *site = site_at(number);

	if (site && site->role == query->role && lock_at(site->lock))
		add_row(table, query, lock_at(site->lock),
			stack_innermost(site->stack, query->site_depth), row);
}

/* Sums */

static int by_label(const void *a, const void *b)
{
	return strcmp(((const struct row *)a)->label, ((const struct row *)b)->label);
}

static int worst_first(const void *a, const void *b)
{
	const struct row *one = a, *other = b;

	if (one->is_idle != other->is_idle)
		return one->is_idle ? 1 : -1;
	if (one->figures.wait_ns != other->figures.wait_ns)
		return one->figures.wait_ns < other->figures.wait_ns ? 1 : -1;
	if (one->figures.hold_ns != other->figures.hold_ns)
		return one->figures.hold_ns < other->figures.hold_ns ? 1 : -1;
	return by_label(a, b);
}

static void merge_row(struct row *into, const struct row *row)
{
	struct lock_figures *sum = &into->figures;

	into->count += row->count;
	sum->acquisitions += row->figures.acquisitions;
	sum->contended += row->figures.contended;
	sum->wait_ns += row->figures.wait_ns;
	sum->hold_ns += row->figures.hold_ns;
	sum->longest_wait_ns = MAX(sum->longest_wait_ns, row->figures.longest_wait_ns);
	sum->longest_hold_ns = MAX(sum->longest_hold_ns, row->figures.longest_hold_ns);
	free(row->label);
}

static struct table summed(struct table table)
{
	struct row *rows = table.rows.at;
	size_t kept = 0;

	if (!rows)
		return table;
	qsort(rows, table.rows.count, sizeof(*rows), by_label);
	for (size_t i = 0; i < table.rows.count; i++) {
		if (kept && !by_label(&rows[kept - 1], &rows[i]))
			merge_row(&rows[kept - 1], &rows[i]);
		else
			rows[kept++] = rows[i];
	}
	table.rows.count = kept;
	qsort(rows, kept, sizeof(*rows), worst_first);
	return table;
}

static struct table sum_sites(struct query query)
{
	static struct frame no_unlock = { .function = "(no unlock seen)" };
	struct table table = { 0 };

	for (uint32_t slot = 0, number; (number = reader_next(&slot));) {
		const struct record *site = reader_record(number, RECORD_SITE);
		const struct lock_record *lock = lock_at(number);
		uint64_t unseen_ns = lock ? lock->waiters.unseen_ns + lock->waiters.uncharged_ns :
					    0;

		if (site && site->count)
			add_site(&table, &query, number,
				 (struct row){ .count = site->count, .figures.wait_ns = site->ns });
		if (unseen_ns && query.role == ROLE_BLAMED)
			add_row(&table, &query, lock, &(struct stack){ 1, &no_unlock, 1 },
				(struct row){ .figures.wait_ns = unseen_ns });
	}
	return summed(table);
}

static struct table sum_open_waits(size_t depth, uint64_t end_ns)
{
	const struct query query = { ROLE_BLOCKED, .depth = depth, .site_depth = SIZE_MAX };
	struct table table = { 0 };

	for (uint32_t slot = 0, number; (number = reader_next(&slot));) {
		const struct record *task = reader_record(number, RECORD_TASK);
		const struct site *site = task ? site_at(task->count) : NULL;
		const struct lock_record *lock = site ? lock_at(site->lock) : NULL;

		if (lock)
			add_site(&table, &query, task->count,
				 (struct row){ .count = 1,
					       .figures.wait_ns = end_ns - MIN(task->ns, end_ns),
					       .is_idle = is_idle(lock) });
	}
	return summed(table);
}

static struct table sum_locks(size_t depth)
{
	const struct query query = { .without_idle = true, .depth = depth };
	struct table table = { 0 };

	for (uint32_t slot = 0, number; (number = reader_next(&slot));) {
		const struct lock_record *lock = lock_at(number);

		if (lock)
			add_row(&table, &query, lock, NULL,
				(struct row){ .count = lock->key.origin ? lock->lives : 0,
					      .figures = { lock->acquisitions, lock->contended,
							   lock->wait_ns, lock->longest_wait_ns,
							   lock->hold_ns,
							   lock->longest_hold_ns } });
	}
	return summed(table);
}

/* Printing */

static void finish_table(FILE *out, const struct table *table, size_t top)
{
	if (table->rows.count > top)
		fprintf(out, "%*s... and %zu more\n", FIGURES_WIDTH, "", table->rows.count - top);
	for (size_t i = 0; i < table->rows.count; i++)
		free(table->rows.at[i].label);
	free(table->rows.at);
}

static void print_sites(FILE *out, const char *title, const char *counted, struct table table,
			size_t top)
{
	if (table.rows.count)
		fprintf(out, "\n%s: %.3f ms\n%12s %6s %10s  lock\n", title,
			(double)table.total_ns / 1e6, "ms", "share", counted);
	for (size_t i = 0; i < table.rows.count && i < top; i++) {
		const struct row *row = &table.rows.at[i];
		double ns = (double)row->figures.wait_ns;

		fprintf(out, "%12.3f %5.1f%% %10" PRIu64 "  %s", ns / 1e6,
			100 * ns / (double)(table.total_ns ?: 1), row->count, row->label);
	}
	finish_table(out, &table, top);
}

static void print_locks(FILE *out, struct table table, size_t top)
{
	if (table.rows.count) {
		fputs("\nLocks\n", out);
		print_lock_heading(out);
	}
	for (size_t i = 0; i < table.rows.count && i < top; i++) {
		const struct row *row = &table.rows.at[i];

		print_lock_figures(out, &row->figures);
		if (row->count > 1)
			fprintf(out, "%" PRIu64 " locks ", row->count);
		fprintf(out, "%s\n", row->label);
	}
	finish_table(out, &table, top);
}

void tables_print_top(FILE *out, size_t top, size_t depth, uint64_t end_ns)
{
	struct query query = { ROLE_BLAMED, .without_idle = true, .depth = depth,
			       .site_depth = depth };
	struct table locks = sum_locks(depth), open_waits = sum_open_waits(depth, end_ns);

	if (open_waits.rows.count && !open_waits.rows.at[0].is_idle)
		fputs("\nThreads were still waiting for a lock at the end: see the last list.\n",
		      out);
	else if (!locks.total_ns)
		fputs("\nNo lock was contended.\n", out);
	print_sites(out, "Sections that made others wait", "holds", sum_sites(query), top);
	print_locks(out, locks, top);
	query.role = ROLE_BLOCKED;
	print_sites(out, "Where threads blocked", "waits", sum_sites(query), top);
	query.without_idle = false;
	query.only_idle = true;
	print_sites(out, "Idle waits", "waits", sum_sites(query), top);
	print_sites(out, "Waits that never ended", "threads", open_waits, top);
}

void tables_print_folded(FILE *out, enum role role, size_t depth)
{
	struct table table = sum_sites(
		(struct query){ role, .folded = true, .depth = depth, .site_depth = SIZE_MAX });

	for (size_t i = 0; i < table.rows.count; i++)
		fprintf(out, "%s %" PRIu64 "\n", table.rows.at[i].label,
			table.rows.at[i].figures.wait_ns);
	finish_table(out, &table, SIZE_MAX);
}
