// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The observer for `tutex record`. It takes no lock and allocates nothing, so it can run anywhere. */
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../backend/deadline.h"
#include "channel.h"
#include "journal.h"
#include "support.h"

static struct journal *journal;
static uint64_t capacity;
static uint32_t image;
static pid_t image_pid; /* the process that made the image, and not a child of fork() */
static pid_t *cached_pid; /* a child of fork() finds it zeroed */
static pthread_key_t exit_key;

static __thread struct {
	uint32_t tid;
	pid_t pid; /* the process in which @tid is valid */
	struct journal_entry *wake; /* that has yet to learn its result */
} me;

/* Returns where it went, or NULL if the journal is full. */
static struct journal_entry *append(unsigned int type, struct journal_entry entry)
{
	uint64_t index = __atomic_fetch_add(&journal->claimed, 1, __ATOMIC_RELAXED);

	if (index >= capacity)
		return NULL;

	entry.tid = me.tid;
	entry.ns = tutex_now_ns();
	journal->entries[index] = entry;
	__atomic_store_n(&journal->entries[index].type, type, __ATOMIC_RELEASE);
	return &journal->entries[index];
}

static void append_with_text(unsigned int type, uint64_t object, uint64_t value, const char *text)
{
	while (*text) {
		struct journal_entry piece = { 0 };
		size_t length = strnlen(text, sizeof(piece.text));

		memcpy(piece.text, text, length);
		append(JOURNAL_TEXT, piece);
		text += length;
	}
	append(type, (struct journal_entry){ .object = object, .value = value });
}

/* Threads */

static bool introduced(void)
{
	return me.pid && me.pid == tutex_peek(cached_pid);
}

static void append_name(unsigned int type)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	append_with_text(type, image, getpid(), name);
}

static void introduce_thread(void)
{
	me.tid = gettid();
	me.pid = getpid();
	__atomic_store_n(cached_pid, me.pid, __ATOMIC_RELAXED);
	append_name(JOURNAL_THREAD);
	pthread_setspecific(exit_key, &me);
}

static void thread_exits(void *unused)
{
	if (!introduced())
		return;
	append_name(JOURNAL_NAME);
	append(JOURNAL_EXIT, (struct journal_entry){ 0 });
}

static void see(const struct tutex_event *event)
{
	struct journal_entry entry = {
		.object = (uintptr_t)event->object,
		.value = event->value,
		.kind = event->kind,
	};

	if (!introduced())
		introduce_thread();

	switch (event->type) {
	case TUTEX_ON_WAKE:
		entry.flags = event->value;
		entry.value = 0;
		me.wake = append(event->type, entry);
		break;
	case TUTEX_ON_WOKE:
		if (me.wake && (int64_t)event->value > 0)
			me.wake->value = event->value;
		break;
	case TUTEX_ON_AWAKE:
		if (tutex_observed_thread.backend)
			__atomic_store_n(&journal->backend, tutex_observed_thread.backend,
					 __ATOMIC_RELAXED);
		append(event->type, entry);
		break;
	case TUTEX_ON_FORGET:
		break;
	case TUTEX_ON_FIBER_START:
		append_with_text(event->type, entry.object, 0, (char *)(uintptr_t)event->value);
		break;
	default:
		append(event->type, entry);
	}
}

/* The process */

static int append_file(struct dl_phdr_info *file, size_t size, void *unused)
{
	const char *name = *file->dlpi_name ? file->dlpi_name : "/proc/self/exe";
	char path[PATH_MAX];

	if (realpath(name, path))
		append_with_text(JOURNAL_FILE, image, file->dlpi_addr, path);
	return 0;
}

void tutex_journal_start(void)
{
	static struct tutex_observer observer = { .see = see, .reentrant = true };
	size_t size;

	journal = tutex_channel_map(JOURNAL_VARIABLE, JOURNAL_MEMFD, &size);
	if (!journal || pthread_key_create(&exit_key, thread_exits))
		return;

	capacity = (size - sizeof(*journal)) / sizeof(journal->entries[0]);
	image = __atomic_add_fetch(&journal->images, 1, __ATOMIC_RELAXED);
	image_pid = getpid();
	cached_pid = tutex_reserve(sizeof(*cached_pid), true);
	tutex_observe(&observer);
}

void tutex_journal_list_files(void)
{
	if (!image)
		return;
	me.tid = gettid();
	dl_iterate_phdr(append_file, NULL);
}

/* At exit. */
static __attribute__((destructor(101))) void finish(void)
{
	if (!image)
		return;

	/*
	 * Again, for what dlopen() has added. But not in a child of fork(), where
	 * a thread that did not come along may hold the dynamic linker's lock.
	 */
	if (getpid() == image_pid)
		tutex_journal_list_files();
	if (introduced())
		append_name(JOURNAL_NAME);
	pthread_key_delete(exit_key);
}
