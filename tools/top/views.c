// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "top.h"

#define NAME_WIDTH_MAX 40
#define BAR_WIDTH 8
#define MAP_CELLS 64

static const char *plural(size_t n)
{
	return n == 1 ? "" : "s";
}

static void repeat(FILE *out, char c, int times)
{
	while (times-- > 0)
		putc(c, out);
}

/* The summary */

static void write_rate(FILE *out, const struct sample *sample, enum tutex_stat stat,
		       const char *name)
{
	double rate = sample->rates[stat];

	if (!sample->has_rates)
		fprintf(out, STRONG "%6s", "-");
	else if (rate < 9999.5)
		fprintf(out, STRONG "%6.0f", rate);
	else if (rate < 999500)
		fprintf(out, STRONG "%5.0fk", rate / 1e3);
	else
		fprintf(out, STRONG "%5.1fM", rate / 1e6);
	fprintf(out, PLAIN " %s", name);
}

void write_summary(FILE *out, const struct sample *sample)
{
	const __u64 *counts = sample->stats.value;

	fprintf(out,
		STRONG "tutex top" PLAIN "   waiting now: " STRONG "%llu" PLAIN
		       " in the futex table, " STRONG "%llu" PLAIN " in the semaphore table\n",
		counts[TUTEX_STAT_WAITERS], counts[TUTEX_STAT_SEMA_WAITERS]);

	fputs("futex/s", out);
	write_rate(out, sample, TUTEX_STAT_WAITS, "waits   ");
	write_rate(out, sample, TUTEX_STAT_WAKES, "wakes   ");
	write_rate(out, sample, TUTEX_STAT_WOKEN, "woken ");
	write_rate(out, sample, TUTEX_STAT_REQUEUED, "requeued");
	fputs("\nsema/s ", out);
	write_rate(out, sample, TUTEX_STAT_SEMA_ACQUIRES, "acquires");
	write_rate(out, sample, TUTEX_STAT_SEMA_RELEASES, "releases");
	write_rate(out, sample, TUTEX_STAT_SEMA_SLEEPS, "sleeps");
	write_rate(out, sample, TUTEX_STAT_SEMA_HANDOFFS, "handoffs");
	fputs("\nboth/s ", out);
	write_rate(out, sample, TUTEX_STAT_TIMEOUTS, "timeouts");
	write_rate(out, sample, TUTEX_STAT_INTERRUPTS, "signals\n");
}

/* Waiters */

static int name_width(const struct snapshot *snapshot)
{
	size_t width = strlen("WORD");

	for (size_t i = 0; i < snapshot->keys.count; i++)
		width = MAX(width, strlen(snapshot->keys.at[i]->name));
	return MIN(width, NAME_WIDTH_MAX);
}

static void write_duration(FILE *out, uint64_t ms)
{
	if (ms < 1000)
		fprintf(out, "%5" PRIu64 " ms ", ms);
	else if (ms < 600000)
		fprintf(out, "%5.1f s  ", ms / 1e3);
	else if (ms < 36000000)
		fprintf(out, "%5.1f min", ms / 60e3);
	else
		fprintf(out, "%5.1f h  ", ms / 3600e3);
}

static void write_id(FILE *out, int id, const char *otherwise)
{
	if (id)
		fprintf(out, "%7d ", id);
	else
		fprintf(out, "%7s ", otherwise);
}

static void write_waiter(FILE *out, const struct waiter *waiter, uint64_t longest)
{
	int bar = (waiter->ms * BAR_WIDTH + longest / 2) / MAX(longest, 1);

	write_id(out, waiter->pid, "-");
	write_id(out, waiter->tid, waiter->watch ? "watch" : "-");
	fprintf(out, " %-15s ", waiter->name);
	write_duration(out, waiter->ms);
	fputs(" " BAR, out);
	repeat(out, '=', bar);
	putc('\n', out);
}

static void write_queue(FILE *out, const struct key *key, int width, uint64_t longest)
{
	size_t unlisted = key->waiting - key->waiters.count;
	int indent = width + strlen("  bucket 1048575");

	fprintf(out, WORD "%-*s" FAINT "  %-6s %-7u" PLAIN, width, key->name,
		key->slot->is_root ? "root" : "bucket", key->slot->number);
	for (size_t i = 0; i < key->waiters.count; i++) {
		repeat(out, ' ', i ? indent : 0);
		write_waiter(out, &key->waiters.at[i], longest);
	}

	if (unlisted || !key->waiters.count) {
		repeat(out, ' ', key->waiters.count ? indent : 0);
		fprintf(out, NOTICE "    and %zu not listed\n", unlisted);
	}
	if (key->owner.tid)
		fprintf(out, NOTICE "%*s%8s%7d  %s\n", indent, "", "held by ", key->owner.tid,
			key->owner.name);
}

static void write_cut(FILE *out, const struct slot *slot)
{
	if (slot->cut)
		fprintf(out, NOTICE "%s %u has more words than the %zu listed\n",
			slot->is_root ? "root" : "bucket", slot->number, slot->keys.count);
}

void write_waiters(FILE *out, const struct sample *sample)
{
	const struct snapshot *snapshot = &sample->snapshot;
	int width = name_width(snapshot);

	fputs(TITLE "Waiters" FAINT "  each word's queue, from the front\n", out);
	if (!snapshot->keys.count) {
		fputs("Nobody waits. To put a program on the module: tutex run -- PROGRAM\n", out);
		return;
	}

	fprintf(out, STRONG "%-*s  %-14s%7s %7s  %-15s %7s\n", width, "WORD", "WHERE", "PID", "TID",
		"THREAD", "WAITED");
	for (size_t i = 0; i < snapshot->keys.count; i++)
		write_queue(out, snapshot->keys.at[i], width, longest_wait(snapshot->keys.at[0]));
	for (size_t i = 0; i < snapshot->slots.count; i++)
		write_cut(out, snapshot->slots.at[i]);
}

/* Either table */

/* A title, and a map of the table. Each cell shows how many words a range of slots holds. */
static void write_occupancy(FILE *out, const struct snapshot *snapshot, bool roots)
{
	unsigned int size = roots ? snapshot->roots : snapshot->buckets;
	unsigned int cells = MIN(size, MAP_CELLS);
	size_t words[MAP_CELLS] = { 0 }, used = 0, fullest = 0;

	for (size_t i = 0; i < snapshot->slots.count; i++) {
		const struct slot *slot = snapshot->slots.at[i];

		if (slot->is_root == roots && slot->number < size) {
			words[slot->number * cells / size] += slot->keys.count;
			fullest = MAX(fullest, slot->keys.count);
			used++;
		}
	}

	fprintf(out, TITLE "%s table" FAINT "  %zu of %u %s%s in use; the %s has %zu word%s\n",
		roots ? "Semaphore" : "Futex", used, size, roots ? "root" : "bucket", plural(size),
		roots ? "largest treap" : "longest chain", fullest, plural(fullest));
	fputs(FAINT "0 [", out);
	for (unsigned int i = 0; i < cells; i++) {
		fputs(words[i] ? NOTICE : FAINT, out);
		putc(".oO@"[(words[i] > 0) + (words[i] > 1) + (words[i] > 9)], out);
	}
	fprintf(out, FAINT "] %u\n", size - 1);
}

/* Buckets */

static void write_chain(FILE *out, const struct slot *bucket)
{
	fprintf(out, "bucket %-7u", bucket->number);
	for (size_t i = 0; i < bucket->keys.count; i++) {
		const struct key *key = bucket->keys.at[i];

		fprintf(out, DRAWING " --> " WORD "%s" PLAIN " (%u waiter%s)", key->name,
			key->waiting, plural(key->waiting));
	}
	putc('\n', out);
	write_cut(out, bucket);
}

void write_buckets(FILE *out, const struct sample *sample)
{
	const struct snapshot *snapshot = &sample->snapshot;

	write_occupancy(out, snapshot, false);
	for (size_t i = 0; i < snapshot->slots.count; i++)
		if (!snapshot->slots.at[i]->is_root)
			write_chain(out, snapshot->slots.at[i]);
}

/* Treaps, drawn on their side: the top is at the left, and keys grow downwards. */

#define STEP 3 /* columns for each level */

struct drawing {
	FILE *out;
	int width; /* of the branches and the longest name */
	char trunks[STEP * SNAPSHOT_DEPTH_MAX]; /* the lines that pass on the way to other keys */
};

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than SNAPSHOT_DEPTH_MAX */
static int tree_width(const struct key *key)
{
	int left = key->left ? STEP + tree_width(key->left) : 0;
	int right = key->right ? STEP + tree_width(key->right) : 0;

	return MAX((int)strlen(key->name), MAX(left, right));
}

static void write_node(struct drawing *drawing, const struct key *key, int column, char corner)
{
	FILE *out = drawing->out;

	if (column)
		fprintf(out, DRAWING "%13s%.*s%c- ", "", column - STEP, drawing->trunks, corner);
	else
		fprintf(out, "root %-3u" DRAWING " --> ", key->slot->number);
	fprintf(out, WORD "%-*s" FAINT "  priority %.3f" PLAIN "  %u waiter%s\n",
		drawing->width - column, key->name, key->priority / 0x1p32, key->waiting,
		plural(key->waiting));
}

/* @corner leads from the parent: ',' to a left child, '`' to a right one. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than SNAPSHOT_DEPTH_MAX */
static void write_tree(struct drawing *drawing, const struct key *key, int column, char corner)
{
	if (!key)
		return;

	/* The line from the parent passes the subtree that lies between the two. */
	if (column)
		drawing->trunks[column - STEP] = corner == '`' ? '|' : ' ';
	write_tree(drawing, key->left, column + STEP, ',');
	write_node(drawing, key, column, corner);
	if (column)
		drawing->trunks[column - STEP] = corner == ',' ? '|' : ' ';
	write_tree(drawing, key->right, column + STEP, '`');
}

void write_treaps(FILE *out, const struct sample *sample)
{
	const struct snapshot *snapshot = &sample->snapshot;
	struct drawing drawing = { .out = out };
	size_t keys_before = 0;

	memset(drawing.trunks, ' ', sizeof(drawing.trunks));
	for (size_t i = 0; i < snapshot->slots.count; i++)
		if (snapshot->slots.at[i]->is_root && snapshot->slots.at[i]->keys.count)
			drawing.width = MAX(drawing.width,
					    tree_width(snapshot->slots.at[i]->keys.at[0]));

	write_occupancy(out, snapshot, true);
	for (size_t i = 0; i < snapshot->slots.count; i++) {
		const struct slot *root = snapshot->slots.at[i];

		if (!root->is_root || !root->keys.count)
			continue;
		if (keys_before && MAX(keys_before, root->keys.count) > 1)
			putc('\n', out);
		write_tree(&drawing, root->keys.at[0], 0, 0);
		write_cut(out, root);
		keys_before = root->keys.count;
	}
}

void write_everything(FILE *out, const struct sample *sample)
{
	write_waiters(out, sample);
	putc('\n', out);
	write_buckets(out, sample);
	putc('\n', out);
	write_treaps(out, sample);
}

char *render(view_fn *view, const struct sample *sample)
{
	char *text;
	size_t size;
	FILE *out = need_memory(open_memstream(&text, &size));

	view(out, sample);
	return need_memory(fclose(out) ? NULL : text);
}
