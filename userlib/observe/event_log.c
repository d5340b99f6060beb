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
#include "task_state.h"

/* Enough for the frames of libtutex and of an unoptimized C++ library, and a few more. */
#define STACK_DEPTH 14

/* After so many pinned entries in a row, a writer replaces one. */
#define STEPS_MAX 4096

static struct event_log *event_log;
static struct profile_store *stacks;
static uint32_t image;
static pid_t image_pid; /* the process that made the image, and not a child of fork() */
static pid_t *cached_pid; /* a child of fork() finds it zeroed */
static pthread_key_t exit_key;

static __thread struct {
	uint32_t tid;
	pid_t pid; /* the process in which @tid is valid */
	struct pin wake; /* its last wake, whose result is still to be filled in */
	struct pin first; /* its first entry, if that had to go into the ring */
	uint32_t spare_count;
	struct pin spares[PINNED_HOLDS_MAX]; /* slots that it may use again */
} this_thread;

/* Writing */

static struct log_entry *claim_in_ring(void)
{
	struct log_entry *ring = event_log->entries + event_log->name_slots, *slot;

	for (int steps = 0;; steps++) {
		slot = &ring[__atomic_fetch_add(&event_log->ring_claimed, 1, __ATOMIC_RELAXED) %
			     event_log->ring_slots];
		if (!tutex_peek(&slot->pinned) || steps == STEPS_MAX)
			return slot;
		__atomic_store_n(&slot->out_of_order, true, __ATOMIC_RELAXED);
		__atomic_fetch_add(&event_log->stepped_over, 1, __ATOMIC_RELAXED);
	}
}

/* NULL if the first @limit slots for names are taken. */
static struct log_entry *claim_for_name(uint32_t limit)
{
	uint64_t index;

	if (tutex_peek(&event_log->names_claimed) >= limit)
		return NULL;
	index = __atomic_fetch_add(&event_log->names_claimed, 1, __ATOMIC_RELAXED);
	return index < event_log->name_slots ? &event_log->entries[index] : NULL;
}

static struct pin put(struct log_entry *slot, struct log_entry entry)
{
	uint8_t type = entry.type;

	entry.type = 0;
	*slot = entry;
	__atomic_store_n(&slot->type, type, __ATOMIC_RELEASE);
	return (struct pin){ slot, entry.ns, false };
}

static struct log_entry stamped(struct log_entry entry)
{
	entry.tid = this_thread.tid;
	entry.fiber = fiber_id((uintptr_t)tutex_observed_thread.fiber);
	entry.ns = tutex_event_time_ns();
	return entry;
}

static struct pin append(struct log_entry entry)
{
	struct log_entry *slot = claim_in_ring();

	return put(slot, stamped(entry));
}

/* Fibers can be countless, so they leave half of the room for the names of threads and files. */
static struct pin append_with_text(unsigned int type, uint64_t object, uint64_t value,
				   const char *text)
{
	uint32_t limit = event_log->name_slots / (type == TUTEX_ON_FIBER_START ? 2 : 1);
	struct log_entry last = { .type = type, .object = object, .value = value };

	while (*text) {
		struct log_entry piece = { .type = EVENT_LOG_TEXT };
		size_t length = strnlen(text, sizeof(piece.text));

		memcpy(piece.text, text, length);
		put(claim_for_name(limit) ?: claim_in_ring(), stamped(piece));
		text += length;
	}
	last.pinned = type == EVENT_LOG_THREAD;
	return put(claim_for_name(limit) ?: claim_in_ring(), stamped(last));
}

/* Pins */

/* NULL if there is none, or if it was replaced in spite of its pin. */
static struct log_entry *entry_of(struct pin pin)
{
	return pin.entry && (uint32_t)pin.entry->ns == pin.ns ? pin.entry : NULL;
}

static void unpin(struct pin *pin)
{
	if (entry_of(*pin))
		__atomic_store_n(&pin->entry->pinned, false, __ATOMIC_RELAXED);
	pin->entry = NULL;
}

static void append_pinned(struct pin *pin, struct log_entry entry)
{
	unpin(pin);
	entry.pinned = true;
	*pin = append(entry);
}

/* Holds */

static uint8_t *contended_flag(uint64_t lock)
{
	return &event_log->contended[tutex_hash_pair(0, lock) % CONTENDED_SLOTS];
}

static bool is_wanted(uint64_t lock)
{
	return !event_log->only_contended || tutex_peek(contended_flag(lock));
}

/*
 * A lock that has had no waiter may get one during this hold. So the hold is
 * written to a spare slot, and it is erased if no waiter comes.
 */
static struct pin put_in_spare(struct log_entry entry)
{
	struct log_entry *slot = NULL;
	struct pin pin;

	if (this_thread.spare_count)
		slot = entry_of(this_thread.spares[--this_thread.spare_count]);
	entry.out_of_order = true;
	pin = put(slot ?: claim_in_ring(), stamped(entry));
	pin.is_spare = true;
	return pin;
}

static void empty_spare(struct pin pin)
{
	struct log_entry entry = *pin.entry;

	__atomic_store_n(&pin.entry->type, 0, __ATOMIC_RELAXED);
	entry.pinned = false;
	if (is_wanted(entry.object))
		put(claim_in_ring(), entry);

	if (this_thread.spare_count < PINNED_HOLDS_MAX)
		this_thread.spares[this_thread.spare_count++] = pin;
	else
		unpin(&pin);
}

static void drop_hold(struct pins *pins, uint32_t index)
{
	struct pin *hold = &pins->holds[index];

	if (hold->is_spare && entry_of(*hold))
		empty_spare(*hold);
	else
		unpin(hold);
	memmove(hold, hold + 1, (--pins->hold_count - index) * sizeof(*hold));
}

static void begin_hold(struct pins *pins, struct log_entry entry)
{
	if (pins->hold_count == PINNED_HOLDS_MAX)
		drop_hold(pins, 0);
	entry.pinned = true;
	pins->holds[pins->hold_count++] = is_wanted(entry.object) ? append(entry) :
								    put_in_spare(entry);
}

static void end_hold(struct pins *pins, uint64_t lock)
{
	for (uint32_t i = pins->hold_count; i--;) {
		if (pins->holds[i].entry->object == lock)
			return drop_hold(pins, i);
	}
}

/* Threads */

static bool is_thread_logged(void)
{
	return this_thread.pid && this_thread.pid == tutex_peek(cached_pid);
}

static struct pin append_name(unsigned int type)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	return append_with_text(type, image, getpid(), name);
}

/* In a child of fork(), the pins are the parent's. */
static void log_thread(void)
{
	this_thread = (typeof(this_thread)){ .tid = gettid(), .pid = getpid() };
	__atomic_store_n(cached_pid, this_thread.pid, __ATOMIC_RELAXED);
	this_thread.first = append_name(EVENT_LOG_THREAD);
	pthread_setspecific(exit_key, &this_thread);
}

static void thread_exits(void *unused)
{
	if (!is_thread_logged() || tutex_peek(&event_log->closed))
		return;
	append_name(EVENT_LOG_NAME);
	append((struct log_entry){ .type = EVENT_LOG_EXIT });
	unpin(&this_thread.first);
	while (this_thread.spare_count)
		unpin(&this_thread.spares[--this_thread.spare_count]);
}

/* Events */

/* NULL if the task's pins cannot be used now. */
static struct pins *pins_of(const struct tutex_event *event)
{
	struct task_state *state = tutex_observed_thread.is_nested ?
					   NULL :
					   tutex_task_state(stacks, event);

	if (!state)
		return NULL;
	if (state->pins.pid != this_thread.pid)
		state->pins = (struct pins){ .pid = this_thread.pid };
	return &state->pins;
}

static struct log_entry with_stack(struct log_entry entry, const struct tutex_event *event)
{
	entry.stack = tutex_store_stack_of_depth(stacks, event->caller, STACK_DEPTH);
	return entry;
}

/* A sleep can end without an event, if a signal handler jumps out of it. */
static void end_wait(struct pins *pins)
{
	unpin(&pins->wait);
	unpin(&pins->sleep);
	pins->sleeps = 0;
}

/* Keep the task's pins up to date. Returns true if it has dealt with @entry. */
static bool log_with_pins(struct pins *pins, struct log_entry *entry,
			  const struct tutex_event *event)
{
	switch (event->type) {
	case TUTEX_ON_CONTEND:
		end_wait(pins);
		append_pinned(&pins->wait, with_stack(*entry, event));
		return true;
	case TUTEX_ON_ACQUIRE:
	case TUTEX_ON_TRY:
		end_wait(pins);
		*entry = with_stack(*entry, event);
		if (event->kind == TUTEX_KIND_SEMA)
			return false;
		begin_hold(pins, *entry);
		return true;
	case TUTEX_ON_GIVE_UP:
		end_wait(pins);
		return false;
	case TUTEX_ON_RELEASE:
		end_hold(pins, entry->object);
		return false;
	case TUTEX_ON_SLEEP:
		if (pins->sleeps++)
			return false;
		append_pinned(&pins->sleep, pins->wait.entry ? *entry : with_stack(*entry, event));
		return true;
	case TUTEX_ON_AWAKE:
		if (pins->sleeps && !--pins->sleeps)
			unpin(&pins->sleep);
		return false;
	default:
		return false;
	}
}

static void on_event(const struct tutex_event *event)
{
	struct log_entry entry = {
		.object = (uintptr_t)event->object,
		.value = event->value,
		.type = event->type,
		.kind = event->kind,
		.timed = event->timed,
	};
	struct pins *pins;

	if (tutex_peek(&event_log->closed) || event->type == TUTEX_ON_FORGET)
		return;
	if (!is_thread_logged())
		log_thread();
	if (event->type == TUTEX_ON_CONTEND && !is_wanted(entry.object))
		__atomic_store_n(contended_flag(entry.object), true, __ATOMIC_RELAXED);

	pins = pins_of(event);
	if (pins && log_with_pins(pins, &entry, event))
		return;

	switch (event->type) {
	case TUTEX_ON_ACQUIRE ... TUTEX_ON_RELEASE:
		if (is_wanted(entry.object))
			append(entry);
		break;
	case TUTEX_ON_WAKE:
		entry.shared = !!(event->value & TUTEX_SHARED);
		entry.value = 0;
		this_thread.wake = append(entry);
		break;
	case TUTEX_ON_WOKE:
		if (entry_of(this_thread.wake) && (int64_t)event->value > 0)
			this_thread.wake.entry->value = event->value;
		break;
	case TUTEX_ON_AWAKE:
		if (tutex_observed_thread.backend)
			__atomic_store_n(&event_log->backend, tutex_observed_thread.backend,
					 __ATOMIC_RELAXED);
		append(entry);
		break;
	case TUTEX_ON_FIBER_START:
		append_with_text(event->type, entry.object, 0, (char *)(uintptr_t)event->value);
		break;
	default:
		append(entry);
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
	stacks = event_log ? tutex_store_open(STACKS_VARIABLE) : NULL;
	if (!stacks || pthread_key_create(&exit_key, thread_exits))
		return NULL;

	tutex_task_state_start();
	image = __atomic_add_fetch(&event_log->images, 1, __ATOMIC_RELAXED);
	image_pid = getpid();
	cached_pid = tutex_reserve(sizeof(*cached_pid), true);
	return on_event;
}

void tutex_event_log_list_files(void)
{
	if (!image || tutex_peek(&event_log->closed))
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
	if (is_thread_logged() && !tutex_peek(&event_log->closed))
		append_name(EVENT_LOG_NAME);
	pthread_key_delete(exit_key);
}
