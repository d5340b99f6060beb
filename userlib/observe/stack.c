// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Taking a stack. Unwinding costs microseconds, but a program locks from the
 * same few stacks again and again. So we remember where on the stack each
 * return address was. If the stack pointer is the same as then, and all those
 * words still hold the same addresses, it is the same stack.
 */
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include "profile_store.h"

#define OWN_FRAMES_MAX 12 /* the observer's, which are dropped */
#define FRAMES_MAX (OWN_FRAMES_MAX + STACK_FRAMES_MAX + 1)
#define CACHE_SETS 512
#define CACHE_WAYS 8

struct frame {
	const char *address; /* the return address */
	const char *const *slot; /* the word of the stack that holds it, or NULL if not known */
};

struct stack {
	const struct profile_store *store;
	const void *caller, *top;
	uint32_t number; /* of its record */
	int count;
	struct frame frames[FRAMES_MAX];
};

struct cache_set {
	bool busy; /* whoever finds it so does without the cache, and never waits */
	unsigned int next_way;
	struct stack ways[CACHE_WAYS];
};

struct walk {
	struct stack *stack;
	int first; /* the index of the caller's frame, or -1 */
	int depth; /* how many frames are wanted from there on */
	bool is_cut;
	uintptr_t frame_pointer; /* of the frame before */
};

static struct cache_set *cache;
static bool can_unwind;

/* Unwinding */

static const char *const *find_slot(struct _Unwind_Context *context, struct walk *walk)
{
	uintptr_t end = _Unwind_GetCFA(context), slot = end - sizeof(void *);

#ifdef __aarch64__
	/* A call does not push the address. The function saves it above its frame pointer. */
	slot = walk->frame_pointer + sizeof(void *);
	walk->frame_pointer = _Unwind_GetGR(context, 29);
#endif
	if (slot < (uintptr_t)walk->stack->top || slot >= end ||
	    *(const uintptr_t *)slot != _Unwind_GetIP(context))
		return NULL;
	return (const char *const *)slot;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	struct walk *walk = argument;
	struct stack *stack = walk->stack;
	struct frame frame = { .address = (char *)_Unwind_GetIP(context) };

	/* Past the outermost frame there may be no more memory: a fiber's stack ends just there. */
	if (!frame.address)
		return _URC_END_OF_STACK;
	frame.slot = find_slot(context, walk);

	/* The frames inside tutex_store_stack() will be gone when it looks again. */
	if (_Unwind_GetCFA(context) <= (uintptr_t)stack->top && !stack->count)
		return _URC_NO_REASON;

	walk->is_cut = walk->first >= 0 && stack->count - walk->first == walk->depth;
	if (walk->is_cut || stack->count == FRAMES_MAX)
		return _URC_END_OF_STACK;
	if (walk->first < 0 && frame.address == stack->caller)
		walk->first = stack->count;
	stack->frames[stack->count++] = frame;
	return _URC_NO_REASON;
}

/* Not backtrace(), which calls the program's unwinder: see build.mk. */
static struct walk unwind(struct stack *stack, int depth)
{
	struct walk walk = { .stack = stack, .first = -1, .depth = depth };

	stack->count = 0;
	if (can_unwind)
		_Unwind_Backtrace(add_frame, &walk);
	return walk;
}

static uint32_t unwind_and_store(struct profile_store *store, struct stack *stack, int depth)
{
	const struct walk walk = unwind(stack, depth);
	struct location locations[STACK_FRAMES_MAX];
	int count = 0;

	/* The byte before a return address is in the call. Without unwind tables, that is all. */
	locations[count++] = tutex_store_location(store, (const char *)stack->caller - 1);
	for (int i = walk.first + 1; i && i < stack->count; i++)
		locations[count++] = tutex_store_location(store, stack->frames[i].address - 1);
	if (walk.is_cut && depth == STACK_FRAMES_MAX)
		tutex_store_note_limit(store, LIMIT_FRAMES);
	return tutex_store_add(store, RECORD_STACK, locations, count * sizeof(*locations), NULL);
}

/* The cache */

/* Innermost first: each match shows that the next slot is still a part of the stack. */
static bool is_still_there(const struct stack *stack)
{
	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count;
	     frame++) {
		if (!frame->slot || *frame->slot != frame->address)
			return false;
	}
	return true;
}

static __attribute__((noinline)) uint32_t store_uncached(struct profile_store *store,
							 const void *caller, int depth)
{
	struct stack stack = { .caller = caller, .top = __builtin_frame_address(0) };

	return unwind_and_store(store, &stack, depth);
}

uint32_t tutex_store_stack_of_depth(struct profile_store *store, const void *caller, int depth)
{
	const void *top = __builtin_frame_address(0);
	struct cache_set *set =
		&cache[tutex_hash_pair((uintptr_t)caller, (uintptr_t)top) % CACHE_SETS];
	struct stack *stack = set->ways;
	uint32_t number;

	if (__atomic_test_and_set(&set->busy, __ATOMIC_ACQUIRE))
		return store_uncached(store, caller, depth);

	for (; stack < set->ways + CACHE_WAYS && stack->store; stack++) {
		if (stack->top == top && stack->caller == caller && stack->store == store &&
		    is_still_there(stack))
			goto found;
	}
	stack = &set->ways[set->next_way++ % CACHE_WAYS];
	stack->store = store;
	stack->caller = caller;
	stack->top = top;
	stack->number = unwind_and_store(store, stack, depth);
found:
	number = stack->number;
	__atomic_clear(&set->busy, __ATOMIC_RELEASE);
	return number;
}

void tutex_stack_start(void)
{
	struct stack stack = { .top = __builtin_frame_address(0) };
	struct dl_find_object us;

	if (cache)
		return;
	cache = tutex_reserve(CACHE_SETS * sizeof(*cache), true);

	/* gcc -static leaves out the index of the unwind tables, and the unwinder may then abort. */
	can_unwind = !_dl_find_object(tutex_stack_start, &us) && us.dlfo_eh_frame;

	/* The unwinder initializes itself on first use, which must not happen inside malloc(). */
	unwind(&stack, 1);
}
