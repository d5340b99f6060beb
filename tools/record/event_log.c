// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading the event log. The program can overwrite it, so nothing in it is trusted. */
#include <errno.h>
#include <error.h>
#include <string.h>
#include <sys/mman.h>

#include "../../userlib/backend/backend.h"
#include "../lib/channel.h"
#include "../lib/text.h"
#include "record.h"

static struct event_log *event_log;

static size_t event_log_size(const struct run *run)
{
	return sizeof(*event_log) + run->max_events * sizeof(event_log->entries[0]);
}

void event_log_create(struct run *run)
{
	event_log = channel_create(EVENT_LOG_VARIABLE, EVENT_LOG_MEMFD, event_log_size(run));
	if (!event_log)
		error(EXIT_OURS, errno, "cannot make room for %zu events", run->max_events);
}

static size_t entries_kept(const struct run *run)
{
	uint64_t claimed = tutex_peek(&event_log->claimed);

	return claimed < run->max_events ? claimed : run->max_events;
}

static void read_name(struct run *run, const struct log_entry *thread)
{
	struct log_entry entry = { .ns = run->end_ns, .tid = thread->tid, .type = EVENT_LOG_TEXT };
	char *path = text("/proc/%u/task/%u/comm", (uint32_t)thread->value, thread->tid);
	size_t length;
	char *name = text_of_file(path, sizeof(entry.text), &length);

	if (name && length) {
		memcpy(entry.text, name, length - 1); /* without the newline */
		ARRAY_PUSH(&run->entries, entry);
		entry.type = EVENT_LOG_NAME;
		ARRAY_PUSH(&run->entries, entry);
	}
	free(name);
	free(path);
}

/* Threads that we are about to kill cannot log their final names, so read those from /proc. */
void event_log_read_names(struct run *run)
{
	for (size_t i = 0, kept = entries_kept(run); i < kept; i++) {
		if (event_log->entries[i].type == EVENT_LOG_THREAD)
			read_name(run, &event_log->entries[i]);
	}
}

static bool is_valid(const struct log_entry *entry, const struct run *run)
{
	return entry->type && entry->type < EVENT_LOG_TYPES &&
	       entry->kind <= TUTEX_KIND_PTHREAD_MUTEX && entry->ns >= run->start_ns;
}

void event_log_collect(struct run *run)
{
	uint64_t claimed = tutex_peek(&event_log->claimed), last_ns = run->start_ns;
	size_t kept = entries_kept(run);

	for (size_t i = 0; i < kept; i++) {
		uint8_t type = __atomic_load_n(&event_log->entries[i].type, __ATOMIC_ACQUIRE);
		struct log_entry entry = event_log->entries[i];

		if (!type || !is_valid(&entry, run)) {
			run->library_dropped++;
			continue;
		}
		last_ns = entry.ns > last_ns ? entry.ns : last_ns;
		if (entry.ns <= run->end_ns)
			ARRAY_PUSH(&run->entries, entry);
	}

	if (claimed > run->max_events && last_ns < run->end_ns) {
		run->library_dropped += claimed - run->max_events;
		run->truncated = true;
		run->end_ns = last_ns;
	}
	run->images = event_log->images;
	if (event_log->backend)
		run->backend = event_log->backend == TUTEX_BACKEND_DEVICE ? "device" : "linux";

	/* A descendant may still be running. It finds the log full, and so keeps no memory in use. */
	madvise(event_log, event_log_size(run), MADV_REMOVE);
	__atomic_store_n(&event_log->claimed, run->max_events, __ATOMIC_RELAXED);
}
