// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One memory access: check that it is legal, find its value, and notify spinning threads. */
#include "runtime.h"

#define BULK_MAX 16384
#define PRIVATE_ACCESS_WORK 8

/* The code makes a plain or volatile access itself, after it has called us. */
static struct {
	void *address;
	size_t size;
	uint64_t value; /* what was there before */
	struct event *write; /* NULL for a stale read, whose value is in memory for the moment */
} pending;

void access_reset(void)
{
	if (pending.address && !pending.write)
		poke(pending.address, pending.size, pending.value);
	pending.address = NULL;
}

static void written(void *address, size_t size, uint64_t before, struct event *event)
{
	event->before = before;
	event->after = peek(address, size);
	if (order_choose_overwritten(address, size, event))
		poke(address, size, before);
	else if (event->after != before)
		loops_note_write(address, size);
	if (within(&stacks[self->id], (void *)event->after))
		self->stack_escaped = true;
	if (within(&locals[self->id], (void *)event->after))
		self->locals_escaped = true;
}

/* Process the plain access that the code has made since it last called the runtime. */
void finish_access(void)
{
	if (pending.address && pending.write)
		written(pending.address, pending.size, pending.value, pending.write);
	access_reset();
}

static void track_stack(struct thread *thread, const char *address)
{
	if (address < thread->stack_tracked)
		thread->stack_tracked = address;
}

void check_address(const void *address, size_t size)
{
	const char *lock = (const char *)__check_subject.lock, *end = lock + __check_subject.size;

	if (overlap(address, size, lock - CHECK_REDZONE, CHECK_REDZONE) ||
	    overlap(address, size, end, CHECK_REDZONE))
		crash("reaches outside struct lock, perhaps past an array that is too short");
	if (run.lock_freed && overlap(address, size, lock, __check_subject.size))
		fail(FAULT_USE_AFTER_RELEASE, NO_EVENT);
	heap_check(address);

	for_each_thread(thread) {
		if (!within(&stacks[thread->id], address))
			continue;
		if (thread != self && (thread->status == FINISHED || thread->phase == INSIDE ||
				       (const char *)address < thread->stack_floor)) {
			fail(FAULT_USE_AFTER_FREE, NO_EVENT);
			/* Our own frames may be there by now. */
			end_execution();
		}
		track_stack(thread, address);
	}
}

/* This thread's stack frames below @top have returned. */
void forget_stack_under(const char *top)
{
	if (self->stack_tracked >= top)
		return;
	order_forget(self->stack_tracked, top);
	undo_log_forget(self->stack_tracked, top);
	self->stack_tracked = top;
}

/* Until the access is made, its event shows the value that is there. */
static void begin_access(const void *address, size_t size, struct event *event)
{
	event->before = peek(address, size);
	check_address(address, size);
}

uint64_t atomic_read(const void *address, size_t size, int order, unsigned int missed,
		     struct event *event)
{
	uint64_t value;

	begin_access(address, size, event);
	value = order_read(address, size, order, missed, event);
	order_check_race(address, size, false, true, event);
	observe(value);
	return value;
}

static void begin_write(void *address, size_t size, int order, bool update, struct event *event)
{
	order_check_race(address, size, true, order != ORDER_PLAIN, event);
	order_write(address, size, order, update, event);
	undo_log_add(address, size);
}

static void store(void *address, size_t size, uint64_t value, int order, bool update,
		  struct event *event)
{
	uint64_t before = peek(address, size);

	event->after = value;
	begin_write(address, size, order, update, event);
	poke(address, size, value);
	written(address, size, before, event);
}

void atomic_write(void *address, size_t size, uint64_t value, int order, struct event *event)
{
	event->after = value;
	begin_access(address, size, event);
	store(address, size, value, order, false, event);
}

uint64_t apply(enum operation operation, uint64_t value, uint64_t operand)
{
	const uint64_t results[] = {
		[OP_SET] = operand,
		[OP_ADD] = value + operand,
		[OP_SUB] = value - operand,
		[OP_AND] = value & operand,
		[OP_OR] = value | operand,
		[OP_XOR] = value ^ operand,
		[OP_NAND] = ~(value & operand),
	};

	return results[operation];
}

uint64_t atomic_update(void *address, size_t size, enum operation operation, uint64_t operand,
		       int order, struct event *event)
{
	uint64_t before = peek(address, size), after = apply(operation, before, operand);

	event->after = after;
	begin_access(address, size, event);
	order_read(address, size, order, 0, event);
	scenario_note_update();
	store(address, size, after, order, true, event);
	observe(before);
	return before;
}

/* A volatile access counts as a relaxed atomic one, as it does in the kernel. */
static void volatile_read(void *address, size_t size, struct event *event)
{
	unsigned int missed = order_choose_missed(address, size, ORDER_VOLATILE, NULL);
	uint64_t value = atomic_read(address, size, ORDER_VOLATILE, missed, event);
	uint64_t newest = peek(address, size);

	if (value != newest) {
		pending = (typeof(pending)){ address, size, newest, NULL };
		poke(address, size, value);
	}
}

void plain_access(uintptr_t site, void *address, size_t size, bool writes, int order)
{
	enum event_kind kind = writes ? EVENT_WRITE : EVENT_READ;
	bool own_stack = within(&stacks[self->id], address);
	struct event *event;

	if (own_stack && !self->stack_escaped) {
		finish_access();
		note_work(PRIVATE_ACCESS_WORK);
		/* If its address escapes later, this write must be ordered before its use. */
		if (writes) {
			track_stack(self, address);
			order_check_race(address, size, true, false, untraced(kind));
		}
		return;
	}

	if (own_stack && order == ORDER_PLAIN) {
		finish_access();
		event = untraced(kind);
	} else if (!self->locals_escaped && within(&locals[self->id], address)) {
		finish_access();
		if (!writes) {
			observe(peek(address, size));
			return;
		}
		event = trace(kind, address, size, order);
	} else {
		step(site, address, size);
		event = trace_step(kind, address, size, order);
	}

	if (!writes && order == ORDER_VOLATILE) {
		volatile_read(address, size, event);
		return;
	}

	/* If a write fails here, its value is never known. */
	event->unfinished = writes;
	begin_access(address, size, event);
	if (writes) {
		begin_write(address, size, order, false, event);
		pending = (typeof(pending)){ address, size, peek(address, size), event };
	} else {
		order_check_race(address, size, false, false, event);
		observe(peek(address, size));
	}
	event->unfinished = false;
}

/* A structure copy or a memset(). It is checked for races, but is not a scheduling point. */
void bulk_access(void *address, size_t size, bool writes)
{
	bool own_stack = within(&stacks[self->id], address);
	struct event *event;

	finish_access();
	if (!size || (own_stack && !self->stack_escaped && !writes))
		return;
	if (size > BULK_MAX && !own_stack)
		give_up("it copies or clears more than 16 KiB at once");

	event = own_stack ? untraced(EVENT_BULK) : trace(EVENT_BULK, address, 0, ORDER_PLAIN);
	event->after = writes;
	check_address(address, size);
	order_check_race(address, size, writes, false, event);
	if (own_stack && !self->stack_escaped)
		return;

	for (size_t offset = 0; offset < size; offset += 8) {
		size_t piece = size - offset < 8 ? size - offset : 8;

		if (!writes)
			observe(peek(address + offset, piece));
		else if (!own_stack)
			undo_log_add(address + offset, piece);
	}
	if (writes)
		loops_note_write(address, size);
}
