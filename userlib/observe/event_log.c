// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The observer for `tutex record`. It takes no lock and allocates nothing, so it can run anywhere. */
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "channel.h"
#include "event_log.h"
#include "support.h"

static struct event_log *event_log;
static uint64_t capacity;
static uint32_t image;
static pid_t image_pid; /* the process that made the image, and not a child of fork() */
static pid_t *cached_pid; /* a child of fork() finds it zeroed */
static pthread_key_t exit_key;

static __thread struct {
	uint32_t tid;
	pid_t pid; /* the process in which @tid is valid */
	struct log_entry *wake; /* its last wake, whose result is still to be filled in */
} this_thread;

/* Returns where it went, or NULL if the log is full. */
static struct log_entry *append(unsigned int type, struct log_entry entry)
{
	uint64_t index = __atomic_fetch_add(&event_log->claimed, 1, __ATOMIC_RELAXED);

	if (index >= capacity)
		return NULL;

	entry.tid = this_thread.tid;
	entry.ns = tutex_event_time_ns();
	event_log->entries[index] = entry;
	__atomic_store_n(&event_log->entries[index].type, type, __ATOMIC_RELEASE);
	return &event_log->entries[index];
}

static void append_with_text(unsigned int type, uint64_t object, uint64_t value, const char *text)
{
	while (*text) {
		struct log_entry piece = { 0 };
		size_t length = strnlen(text, sizeof(piece.text));

		memcpy(piece.text, text, length);
		append(EVENT_LOG_TEXT, piece);
		text += length;
	}
	append(type, (struct log_entry){ .object = object, .value = value });
}

/* Threads */

static bool is_thread_logged(void)
{
	return this_thread.pid && this_thread.pid == tutex_peek(cached_pid);
}

static void append_name(unsigned int type)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	append_with_text(type, image, getpid(), name);
}

static void log_thread(void)
{
	this_thread.tid = gettid();
	this_thread.pid = getpid();
	__atomic_store_n(cached_pid, this_thread.pid, __ATOMIC_RELAXED);
	append_name(EVENT_LOG_THREAD);
	pthread_setspecific(exit_key, &this_thread);
}

static void thread_exits(void *unused)
{
	if (!is_thread_logged())
		return;
	append_name(EVENT_LOG_NAME);
	append(EVENT_LOG_EXIT, (struct log_entry){ 0 });
}

static void on_event(const struct tutex_event *event)
{
	struct log_entry entry = {
		.object = (uintptr_t)event->object,
		.value = event->value,
		.kind = event->kind,
	};

	if (!is_thread_logged())
		log_thread();

	switch (event->type) {
	case TUTEX_ON_WAKE:
		entry.flags = event->value;
		entry.value = 0;
		this_thread.wake = append(event->type, entry);
		break;
	case TUTEX_ON_WOKE:
		if (this_thread.wake && (int64_t)event->value > 0)
			this_thread.wake->value = event->value;
		break;
	case TUTEX_ON_AWAKE:
		if (tutex_observed_thread.backend)
			__atomic_store_n(&event_log->backend, tutex_observed_thread.backend,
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
		append_with_text(EVENT_LOG_FILE, image, file->dlpi_addr, path);
	return 0;
}

tutex_tracer_t *tutex_event_log_start(void)
{
	size_t size;

	event_log = tutex_channel_map(EVENT_LOG_VARIABLE, EVENT_LOG_MEMFD, &size);
	if (!event_log || pthread_key_create(&exit_key, thread_exits))
		return NULL;

	capacity = (size - sizeof(*event_log)) / sizeof(event_log->entries[0]);
	image = __atomic_add_fetch(&event_log->images, 1, __ATOMIC_RELAXED);
	image_pid = getpid();
	cached_pid = tutex_reserve(sizeof(*cached_pid), true);
	return on_event;
}

void tutex_event_log_list_files(void)
{
	if (!image)
		return;
	this_thread.tid = gettid();
	dl_iterate_phdr(append_file, NULL);
}

/* At exit. */
static __attribute__((destructor(101))) void finish(void)
{
	if (!image)
		return;

	/*
	 * List the files again, for those that dlopen() added. But not in a child of fork(), where
	 * another thread of the parent may have held the dynamic linker's lock.
	 */
	if (getpid() == image_pid)
		tutex_event_log_list_files();
	if (is_thread_logged())
		append_name(EVENT_LOG_NAME);
	pthread_key_delete(exit_key);
}
