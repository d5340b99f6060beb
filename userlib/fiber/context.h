/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A context is a stack and the place where its code stopped. A switch leaves
 * one and carries on in another, with no system call. It knows nothing of
 * scheduling. If the program has AddressSanitizer or ThreadSanitizer, they are
 * told of every switch, however the library itself was built.
 */
#ifndef TUTEX_FIBER_CONTEXT_H
#define TUTEX_FIBER_CONTEXT_H

#include <tutex/base.h>

/* Zeroed, it stands for a thread's own stack, and the first switch away fills it in. */
struct tutex_context {
	void *stack_pointer; /* all registers are saved under it */
	void (*entry)(void *arg);
	void *arg;

	/* For the sanitizers. */
	const void *stack;
	size_t stack_size;
	void *tsan_fiber;
};

/* The first switch to @context will call @entry(@arg) on @stack. That call must never return. */
void tutex_context_init(struct tutex_context *context, void *stack, size_t stack_size,
			void (*entry)(void *arg), void *arg);

/* Stop running @from and resume @to. Returns when some thread switches back to @from. */
void tutex_context_switch(struct tutex_context *from, struct tutex_context *to);

/* The same, for the last time. */
void tutex_context_exit(struct tutex_context *from, struct tutex_context *to)
	__attribute__((noreturn));

/* Undo an init, so that the stack can be used again. @context is not running, finished or not. */
void tutex_context_destroy(struct tutex_context *context);

#endif /* TUTEX_FIBER_CONTEXT_H */
