// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The runtime lists its unfinished fibers. Each that is off the CPU has saved its registers. */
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
}

/* False if it is not there, or its layout is that of another version of the library. */
static bool read_fiber(const struct target *target, uint64_t address, struct tutex_fiber *fiber)
{
	return address && target_read(target, address, fiber) &&
	       memchr(fiber->label, 0, sizeof(fiber->label)) && starts_with(fiber->label, "fiber ");
}

void fibers_find(struct target *target)
{
	uint64_t address = symtab_address(target->symtab, "tutex_runtime"), resume;
	struct tutex_runtime runtime;
	struct tutex_fiber fiber;

	ARRAY(uint64_t) newest_first = { 0 };

	if (!address || !target_read(target, address, &runtime))
		return;
	resume = symtab_address(target->symtab, "tutex_stack_resume");

	for (address = (uintptr_t)runtime.newest;
	     newest_first.count < FIBERS_MAX && read_fiber(target, address, &fiber);
	     address = (uintptr_t)fiber.older)
		ARRAY_PUSH(&newest_first, address);

	while (newest_first.count--) {
		address = newest_first.at[newest_first.count];
		if (!read_fiber(target, address, &fiber))
			continue;
		if (fiber.on_cpu)
			label_its_thread(target, printable(fiber.label, true),
					 (uintptr_t)fiber.stack, runtime.stack_size);
		else
			add_fiber(target, printable(fiber.label, true), address, &fiber, resume);
	}
	free(newest_first.at);
}
