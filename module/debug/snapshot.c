// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * tutex/snapshot in debugfs: who waits in both tables, as docs/top.md describes.
 * A position in the file is the heading, or a slot: a bucket or, after those,
 * a root. Each slot is copied at its own moment, and nothing is locked between.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "debug.h"
#include "listing.h"

#define FORMAT 1

struct reader {
	u32 slot;
	struct tutex_listing listing;
	unsigned long occupied[]; /* a bit for each bucket, by its alias */
};

static struct dentry *folder;

static u32 buckets(void)
{
	return BIT(tutex_table.bits);
}

static void show_waiter(struct seq_file *file, const struct tutex_listed_waiter *waiter)
{
	seq_printf(file, "    %s pid=%d tid=%d ms=%llu address=0x%lx file=%d name=",
		   waiter->watch ? "watch" : "thread", waiter->pid, waiter->tid,
		   jiffies64_to_msecs(waiter->waited), waiter->address, waiter->in_file);

	/* A thread chooses its own name, so escape newlines and terminal control codes. */
	seq_escape_str(file, waiter->name, ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND, "\\");
	seq_putc(file, '\n');
}

static void show_key(struct seq_file *file, const struct tutex_listed_key *key)
{
	seq_printf(file, "  key space=%016llx offset=0x%llx waiters=%u",
		   tutex_space_alias(&key->key), key->key.offset, key->waiters);
	if (key->side)
		seq_printf(file, " depth=%u side=%s priority=%u", key->depth, key->side,
			   key->priority);
	seq_putc(file, '\n');
}

static void show_listing(struct seq_file *file, const char *kind, u32 number,
			 const struct tutex_listing *listing)
{
	const struct tutex_listed_waiter *waiter = listing->waiters;

	if (listing->n_keys)
		seq_printf(file, "%s number=%u cut=%d\n", kind, number, listing->truncated);

	for (unsigned int i = 0; i < listing->n_keys; i++) {
		show_key(file, &listing->keys[i]);
		for (unsigned int j = 0; j < listing->keys[i].listed; j++)
			show_waiter(file, waiter++);
	}
}

static void show_slot(struct seq_file *file, u32 slot, struct tutex_listing *listing)
{
	listing->n_keys = 0;
	listing->n_waiters = 0;
	listing->truncated = false;

	if (slot < buckets()) {
		tutex_list_bucket(&tutex_table.buckets[tutex_bucket_from_alias(slot)], listing);
		show_listing(file, "bucket", slot, listing);
	} else {
		tutex_list_root(&tutex_sema_table.roots[slot - buckets()], listing);
		show_listing(file, "root", slot - buckets(), listing);
	}
	cond_resched();
}

static int snapshot_show(struct seq_file *file, void *cursor)
{
	struct reader *reader = cursor;

	if (cursor == SEQ_START_TOKEN)
		seq_printf(file, "snapshot format=%d buckets=%u roots=%d\n", FORMAT, buckets(),
			   TUTEX_SEMA_ROOTS);
	else
		show_slot(file, reader->slot, &reader->listing);
	return 0;
}

/* Buckets are shown in the order of their aliases, so that the order reveals nothing. */
static void find_occupied(struct reader *reader)
{
	bitmap_zero(reader->occupied, buckets());
	for (u32 i = 0; i < buckets(); i++) {
		if (atomic_read(&tutex_table.buckets[i].waiters))
			__set_bit(tutex_bucket_alias(i), reader->occupied);
		if (i % SZ_4K == 0)
			cond_resched();
	}
}

static void *snapshot_start(struct seq_file *file, loff_t *position)
{
	struct reader *reader = file->private;

	if (*position == 0) {
		find_occupied(reader);
		return SEQ_START_TOKEN;
	}
	if (*position > buckets() + TUTEX_SEMA_ROOTS)
		return NULL;

	reader->slot = *position - 1;
	if (reader->slot < buckets())
		reader->slot = find_next_bit(reader->occupied, buckets(), reader->slot);
	*position = reader->slot + 1;
	return reader;
}

static void *snapshot_next(struct seq_file *file, void *cursor, loff_t *position)
{
	++*position;
	return snapshot_start(file, position);
}

static void snapshot_stop(struct seq_file *file, void *cursor)
{
}

static const struct seq_operations snapshot_seq_ops = {
	.start = snapshot_start,
	.next = snapshot_next,
	.stop = snapshot_stop,
	.show = snapshot_show,
};

static int snapshot_open(struct inode *inode, struct file *file)
{
	struct reader *reader;
	int err;

	reader = kvzalloc(struct_size(reader, occupied, BITS_TO_LONGS(buckets())), GFP_KERNEL);
	err = reader ? seq_open(file, &snapshot_seq_ops) : -ENOMEM;
	if (err)
		kvfree(reader);
	else
		((struct seq_file *)file->private_data)->private = reader;
	return err;
}

static int snapshot_release(struct inode *inode, struct file *file)
{
	kvfree(((struct seq_file *)file->private_data)->private);
	return seq_release(inode, file);
}

static const struct file_operations snapshot_fops = {
	.owner = THIS_MODULE,
	.open = snapshot_open,
	.release = snapshot_release,
	.read = seq_read,
	.llseek = seq_lseek,
};

/* The module works without debugfs, so this cannot fail. */
void tutex_snapshot_init(void)
{
	folder = debugfs_create_dir("tutex", NULL);
	debugfs_create_file("snapshot", 0400, folder, NULL, &snapshot_fops);
}

void tutex_snapshot_exit(void)
{
	debugfs_remove(folder);
}
