// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calls that -fsanitize=thread puts in the code. Before main(), they only do the access. */
#include "../prelude.h"
#include "runtime.h"

/* The compiler may add flags of its own above these bits. */
#define ORDER_MASK 7

static uint64_t load(uintptr_t site, const void *address, size_t size, int order)
{
	unsigned int missed;

	if (!self || is_setting(address))
		return peek(address, size);

	order &= ORDER_MASK;
	step(site, address, size);
	missed = order_choose_missed(address, size, order, NULL);
	return atomic_read(address, size, order, missed,
			   trace_step(EVENT_READ, address, size, order));
}

static void store(uintptr_t site, void *address, size_t size, uint64_t value, int order)
{
	if (!self) {
		poke(address, size, value);
		return;
	}

	order &= ORDER_MASK;
	step(site, address, size);
	atomic_write(address, size, value, order, trace_step(EVENT_WRITE, address, size, order));
}

static uint64_t update(uintptr_t site, void *address, size_t size, enum operation operation,
		       uint64_t operand, int order)
{
	if (!self) {
		uint64_t before = peek(address, size);

		poke(address, size, apply(operation, before, operand));
		return before;
	}

	order &= ORDER_MASK;
	step(site, address, size);
	return atomic_update(address, size, operation, operand, order,
			     trace_step(EVENT_UPDATE, address, size, order));
}

EXPORT bool __check_weak_fails(const volatile void *word, unsigned int size)
{
	if (!self || !choose_spurious(BIT(1)))
		return false;

	finish_access();
	trace(EVENT_WEAK_FAILS, (const void *)word, size, 0);
	self->loop.length = 0;
	return true;
}

/* Returns what it found. A retry with another @expected is not a turn of a spin loop. */
static uint64_t compare_and_swap(uintptr_t site, void *address, size_t size, uint64_t expected,
				 uint64_t desired, int success, int failure)
{
	struct event *event;
	unsigned int missed;

	if (!self) {
		uint64_t found = peek(address, size);

		poke(address, size, found == expected ? desired : found);
		return found;
	}

	success &= ORDER_MASK;
	failure &= ORDER_MASK;
	step(mix(site, expected), address, size);
	missed = order_choose_missed(address, size, failure, &expected);
	if (!missed && peek(address, size) == expected)
		return atomic_update(address, size, OP_SET, desired, success,
				     trace_step(EVENT_UPDATE, address, size, success));

	event = trace_step(EVENT_CAS_FAILS, address, size, failure);
	event->after = expected;
	scenario_note_update();
	return atomic_read(address, size, failure, missed, event);
}

static bool compare_exchange(uintptr_t site, void *address, size_t size, void *seen,
			     uint64_t desired, int success, int failure)
{
	uint64_t expected = peek(seen, size);
	uint64_t found = compare_and_swap(site, address, size, expected, desired, success, failure);

	if (found == expected)
		return true;

	if (self && !within(&stacks[self->id], seen))
		bulk_access(seen, size, true);
	poke(seen, size, found);
	return false;
}

#define ATOMIC(bits, name) __tsan_atomic##bits##_##name

#define DEFINE_UPDATE(name, type, operation)                                             \
	EXPORT type name(void *address, type operand, int order)                         \
	{                                                                                \
		return update(CALLER, address, sizeof(type), operation, operand, order); \
	}

#define DEFINE_LOAD(name, type)                                    \
	EXPORT type name(const void *address, int order)           \
	{                                                          \
		return load(CALLER, address, sizeof(type), order); \
	}

#define DEFINE_STORE(name, type)                                    \
	EXPORT void name(void *address, type value, int order)      \
	{                                                           \
		store(CALLER, address, sizeof(type), value, order); \
	}

#define DEFINE_SWAP(name, type)                                                                    \
	EXPORT type name(void *address, type expected, type desired, int success, int failure)     \
	{                                                                                          \
		return compare_and_swap(CALLER, address, sizeof(type), expected, desired, success, \
					failure);                                                  \
	}

#define DEFINE_TRY(name, type, weak)                                                           \
	EXPORT int name(void *address, void *seen, type desired, int success, int failure)     \
	{                                                                                      \
		return !((weak) && __check_weak_fails(address, sizeof(type))) &&               \
		       compare_exchange(CALLER, address, sizeof(type), seen, desired, success, \
					failure);                                              \
	}

#define DEFINE_ATOMICS(bits, type)                                     \
	DEFINE_LOAD(ATOMIC(bits, load), type)                          \
	DEFINE_STORE(ATOMIC(bits, store), type)                        \
	DEFINE_SWAP(ATOMIC(bits, compare_exchange_val), type)          \
	DEFINE_TRY(ATOMIC(bits, compare_exchange_strong), type, false) \
	DEFINE_TRY(ATOMIC(bits, compare_exchange_weak), type, true)    \
	DEFINE_UPDATE(ATOMIC(bits, exchange), type, OP_SET)            \
	DEFINE_UPDATE(ATOMIC(bits, fetch_add), type, OP_ADD)           \
	DEFINE_UPDATE(ATOMIC(bits, fetch_sub), type, OP_SUB)           \
	DEFINE_UPDATE(ATOMIC(bits, fetch_and), type, OP_AND)           \
	DEFINE_UPDATE(ATOMIC(bits, fetch_or), type, OP_OR)             \
	DEFINE_UPDATE(ATOMIC(bits, fetch_xor), type, OP_XOR)           \
	DEFINE_UPDATE(ATOMIC(bits, fetch_nand), type, OP_NAND)

DEFINE_ATOMICS(8, uint8_t);
DEFINE_ATOMICS(16, uint16_t);
DEFINE_ATOMICS(32, uint32_t);
DEFINE_ATOMICS(64, uint64_t);

EXPORT void __tsan_atomic_thread_fence(int order)
{
	if (!self)
		return;

	order &= ORDER_MASK;
	finish_access();
	/* The weaker fences concern no other thread. */
	if (order == __ATOMIC_SEQ_CST) {
		step(CALLER, NULL, 0);
		trace_step(EVENT_FENCE, NULL, 0, order);
	} else if (!self->spinning && !run.fair) {
		trace(EVENT_FENCE, NULL, 0, order);
	}
	order_fence(order);
}

EXPORT void __tsan_atomic_signal_fence(int order)
{
}

static void note_access(uintptr_t site, void *address, size_t size, bool writes, int order)
{
	if (self && size <= sizeof(uint64_t))
		plain_access(site, address, size, writes, order);
	else if (self)
		bulk_access(address, size, writes);
}

#define DEFINE_ACCESS(name, size, writes, order)                   \
	EXPORT void __tsan_##name##size(void *address)             \
	{                                                          \
		note_access(CALLER, address, size, writes, order); \
	}

#define DEFINE_ACCESSES(size)                                               \
	DEFINE_ACCESS(read, size, false, ORDER_PLAIN)                       \
	DEFINE_ACCESS(write, size, true, ORDER_PLAIN)                       \
	DEFINE_ACCESS(unaligned_read, size, false, ORDER_PLAIN)             \
	DEFINE_ACCESS(unaligned_write, size, true, ORDER_PLAIN)             \
	DEFINE_ACCESS(volatile_read, size, false, ORDER_VOLATILE)           \
	DEFINE_ACCESS(volatile_write, size, true, ORDER_VOLATILE)           \
	DEFINE_ACCESS(unaligned_volatile_read, size, false, ORDER_VOLATILE) \
	DEFINE_ACCESS(unaligned_volatile_write, size, true, ORDER_VOLATILE)

DEFINE_ACCESSES(1);
DEFINE_ACCESSES(2);
DEFINE_ACCESSES(4);
DEFINE_ACCESSES(8);
DEFINE_ACCESSES(16);

EXPORT void __tsan_read_range(void *address, size_t size)
{
	if (self)
		bulk_access(address, size, false);
}

EXPORT void __tsan_write_range(void *address, size_t size)
{
	if (self)
		bulk_access(address, size, true);
}

EXPORT void __tsan_func_entry(void *caller)
{
	if (!self)
		return;

	finish_access();
	if (++self->depth < CALLS_MAX)
		self->calls[self->depth] = (struct call){
			.path = mix(self->calls[self->depth - 1].path, (uintptr_t)caller),
			.floor = __builtin_frame_address(0),
		};
}

EXPORT void __tsan_func_exit(void)
{
	if (!self)
		return;

	finish_access();
	if (--self->depth < CALLS_MAX)
		forget_stack_under(self->calls[self->depth].floor);
}

/* From -fsanitize-coverage, in each basic block. Counting them keeps time out of the verdict. */
EXPORT void __sanitizer_cov_trace_pc(void)
{
	if (self)
		note_work(1);
}

EXPORT void __tsan_init(void)
{
}
