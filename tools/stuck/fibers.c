// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The runtime lists the stacks of its fibers. A fiber that is off the CPU has saved its registers. */
#include "../../userlib/fiber/runtime.h"
#include "../lib/text.h"
#include "stuck.h"

#define FIBERS_MAX (1 << 20) /* ends the walk of a damaged list */

static void label_its_thread(struct target *target, const char *label, uint64_t stack, size_t size)
{
	for_each(task, target->tasks)
		if (task->tid && task->registers.dwarf[stack_pointer] - stack < size)
			task->label = text("%s on %s", label, task->label);
}

static void add_fiber(struct target *target, const char *label, uint64_t address,
		      const struct tutex_fiber *fiber, uint64_t resume)
{
	struct task *task = task_add(target, label);

	task->fiber = address;
	task->stopped = true;
	task->registers.pc = resume;
	task->registers.dwarf[stack_pointer] = (uintptr_t)fiber->context.stack_pointer;
	task->timed = tutex_treap_queued(&fiber->timer.node);
	if (tutex_treap_queued(&fiber->waiter.node))
		task->parked_on = fiber->waiter.node.key.offset;
	else if (fiber->joining)
		task->parked_on = (uintptr_t)fiber->joining +
				  offsetof(struct tutex_fiber, finished);
}

struct started {
	uint64_t address;
	struct tutex_fiber fiber;
	struct tutex_stack stack;
};

static int by_number(const void *a, const void *b)
{
	const struct started *first = a, *second = b;

	return (first->fiber.number > second->fiber.number) -
	       (first->fiber.number < second->fiber.number);
}

void fibers_find(struct target *target)
{
	uint64_t address = symtab_address(target->symtab, "tutex_runtime"), resume;
	struct tutex_runtime runtime;
	struct started one;

	ARRAY(struct started) all = { 0 };

	if (!address || !target_read(target, address, &runtime))
		return;
	resume = symtab_address(target->symtab, "tutex_stack_resume");

	/* If a fiber does not point back to its stack, this is another version of the library. */
	address = (uintptr_t)runtime.newest_stack;
	for (int i = 0; i < FIBERS_MAX && address && target_read(target, address, &one.stack);
	     i++) {
		one.address = (uintptr_t)one.stack.fiber;
		if (one.address && target_read(target, one.address, &one.fiber) &&
		    (uintptr_t)one.fiber.stack == address)
			ARRAY_PUSH(&all, one);
		address = (uintptr_t)one.stack.older;
	}
	if (all.count)
		qsort(all.at, all.count, sizeof(*all.at), by_number);

	for (const struct started *each = all.at; each < all.at + all.count; each++) {
		char buffer[TUTEX_LABEL_SIZE];
		const char *label = printable(tutex_fiber_label(&each->fiber, buffer), true);

		if (each->fiber.on_cpu)
			label_its_thread(target, label, (uintptr_t)each->stack.lowest,
					 each->stack.size);
		else
			add_fiber(target, label, each->address, &each->fiber, resume);
	}
	free(all.at);
}
