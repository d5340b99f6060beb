// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "context.h"
#include "sanitizers.h"

/* These two are in switch_x86_64.S and switch_arm64.S. */

/* Make the stack under @top look as if it had been left by a switch, just before calling @start. */
void *tutex_stack_prepare(void *top,
			  void (*start)(struct tutex_context *from, struct tutex_context *to));

/* Returns the context that switched back. Only the first field of each is used. */
struct tutex_context *tutex_stack_switch(struct tutex_context *from, struct tutex_context *to);

static void arrive(struct tutex_context *from, void *fake_stack)
{
	if_linked(__sanitizer_finish_switch_fiber, fake_stack, &from->stack, &from->stack_size);
}

static void start(struct tutex_context *from, struct tutex_context *to)
{
	arrive(from, NULL);
	to->entry(to->arg);
	tutex_die("a context's entry function returned");
}

void tutex_context_init(struct tutex_context *context, void *stack, size_t stack_size,
			void (*entry)(void *arg), void *arg)
{
	*context = (struct tutex_context){
		.stack_pointer = tutex_stack_prepare((char *)stack + stack_size, start),
		.entry = entry,
		.arg = arg,
		.stack = stack,
		.stack_size = stack_size,
		.tsan_fiber = __tsan_create_fiber ? __tsan_create_fiber(0) : NULL,
	};
}

/* Always inlined: ThreadSanitizer must not see a function return between its switch and ours. */
static inline __attribute__((always_inline)) struct tutex_context *depart(
	struct tutex_context *from, struct tutex_context *to, void **fake_stack)
{
	if_linked(__sanitizer_start_switch_fiber, fake_stack, to->stack, to->stack_size);
	if (tutex_unlikely(__tsan_switch_to_fiber)) {
		from->tsan_fiber = __tsan_get_current_fiber();
		__tsan_switch_to_fiber(to->tsan_fiber, 0);
	}
	return tutex_stack_switch(from, to);
}

void tutex_context_switch(struct tutex_context *from, struct tutex_context *to)
{
	void *fake_stack = NULL;
	struct tutex_context *resumer = depart(from, to, &fake_stack);

	arrive(resumer, fake_stack);
}

void tutex_context_exit(struct tutex_context *from, struct tutex_context *to)
{
	depart(from, to, NULL);
	tutex_die("a context was resumed after its exit");
}

void tutex_context_destroy(struct tutex_context *context)
{
	if_linked(__tsan_destroy_fiber, context->tsan_fiber);
	if_linked(__asan_unpoison_memory_region, context->stack, context->stack_size);
}
