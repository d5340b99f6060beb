// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Our end of the journal. The program can scribble on it, so nothing in it is trusted. */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../userlib/backend/backend.h"
#include "../lib/channel.h"
#include "record.h"

static struct journal *journal;

static size_t journal_size(const struct run *run)
{
	return sizeof(*journal) + run->max_events * sizeof(journal->entries[0]);
}

void journal_create(struct run *run)
{
	journal = channel_create(JOURNAL_VARIABLE, JOURNAL_MEMFD, journal_size(run));
	if (!journal)
		error(EXIT_OURS, errno, "cannot make room for %zu events", run->max_events);
}

static size_t entries_kept(const struct run *run)
{
	uint64_t claimed = tutex_peek(&journal->claimed);

	return claimed < run->max_events ? claimed : run->max_events;
}

static void ask_name(struct run *run, const struct journal_entry *thread)
{
	struct journal_entry text = { .ns = run->end_ns, .tid = thread->tid, .type = JOURNAL_TEXT };
	struct journal_entry name = { .ns = run->end_ns, .tid = thread->tid, .type = JOURNAL_NAME };
	char path[64];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/task/%u/comm", (uint32_t)thread->value, thread->tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	length = read(fd, text.text, sizeof(text.text));
	close(fd);
	if (length > 0) {
		text.text[length - 1] = '\0'; /* the newline */
		ARRAY_PUSH(&run->entries, text);
		ARRAY_PUSH(&run->entries, name);
	}
}

/* Threads that we are about to kill will not get to tell their final names. */
void journal_ask_names(struct run *run)
{
	for (size_t i = 0, kept = entries_kept(run); i < kept; i++) {
		if (journal->entries[i].type == JOURNAL_THREAD)
			ask_name(run, &journal->entries[i]);
	}
}

static bool is_whole(const struct journal_entry *entry, const struct run *run)
{
	return entry->type && entry->type < JOURNAL_TYPES && entry->kind <= TUTEX_KIND_COND &&
	       entry->ns >= run->start_ns;
}

void journal_collect(struct run *run)
{
	uint64_t claimed = tutex_peek(&journal->claimed), last_ns = run->start_ns;
	size_t kept = entries_kept(run);

	for (size_t i = 0; i < kept; i++) {
		uint8_t type = __atomic_load_n(&journal->entries[i].type, __ATOMIC_ACQUIRE);
		struct journal_entry entry = journal->entries[i];

		if (!type || !is_whole(&entry, run)) {
			run->library_dropped++;
			continue;
		}
		last_ns = entry.ns > last_ns ? entry.ns : last_ns;
		if (entry.ns <= run->end_ns)
			ARRAY_PUSH(&run->entries, entry);
	}

	if (claimed > run->max_events && last_ns < run->end_ns) {
		run->library_dropped += claimed - run->max_events;
		run->cut_short = true;
		run->end_ns = last_ns;
	}
	run->images = journal->images;
	if (journal->backend)
		run->backend = journal->backend == TUTEX_BACKEND_DEVICE ? "device" : "linux";

	/* A descendant may live on. It finds the journal full, and so keeps no memory in use. */
	madvise(journal, journal_size(run), MADV_REMOVE);
	__atomic_store_n(&journal->claimed, run->max_events, __ATOMIC_RELAXED);
}
