// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <string.h>
#include <sys/param.h>
#include <sys/user.h>

#include "stuck.h"

#if defined(__x86_64__)

#define FUNCTION_SIZE_MAX (64 << 10)

const unsigned int elf_machine = EM_X86_64, register_count = 17, stack_pointer = 7;
const uint32_t preserved_registers = 0xf048; /* rbx, rbp, r12 to r15 */

void registers_decode(const struct target *target, struct task *task, const elf_gregset_t saved)
{
	struct user_regs_struct r;

	memcpy(&r, saved, sizeof(r));
	task->registers = (struct registers){
		.dwarf = { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
			   r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip },
		.pc = r.rip,
		.syscall = MAX((long)r.orig_rax, NO_SYSCALL),
		.arguments = { r.rdi, r.rsi, r.rdx, r.r10 },
	};
}

/* From the file, since a core file leaves the code out. NULL if it is not there. */
static const uint8_t *machine_code(const struct target *target, const struct code *code)
{
	Dwfl_Module *module = dwfl_addrmodule(symtab_session(target->symtab), code->start);
	Dwarf_Addr offset = code->start, bias;
	Elf_Data *data = elf_getdata(dwfl_module_address_section(module, &offset, &bias), NULL);

	return data && data->d_buf && offset + code->size <= data->d_size ?
		       (const uint8_t *)data->d_buf + offset :
		       NULL;
}

/*
 * An operand that is relative to the next instruction has a ModRM byte of the form 00xxx101, then
 * 32 bits of distance, and then at most one constant: here, of one byte or none.
 */
void visit_constants(const struct target *target, const struct code *code,
		     void (*visit)(void *context, uint64_t address), void *context)
{
	const uint8_t *bytes = machine_code(target, code);

	for (size_t i = 1; bytes && i + 4 <= MIN(code->size, FUNCTION_SIZE_MAX); i++) {
		int32_t distance;

		if ((bytes[i - 1] & 0xc7) == 0x05) {
			memcpy(&distance, bytes + i, sizeof(distance));
			visit(context, code->start + i + 4 + distance);
			visit(context, code->start + i + 5 + distance);
		}
	}
}

#else

/* Elsewhere an address is built by several instructions, and is not looked for. */
void visit_constants(const struct target *target, const struct code *code,
		     void (*visit)(void *context, uint64_t address), void *context)
{
}

#if defined(__aarch64__)

#define SVC_INSTRUCTION 0xd4000001

const unsigned int elf_machine = EM_AARCH64, register_count = 32, stack_pointer = 31;
const uint32_t preserved_registers = 0x1ff80000; /* x19 to x28 */

/* Before it stops a thread, the kernel sets it up to repeat the call that was interrupted. */
void registers_decode(const struct target *target, struct task *task, const elf_gregset_t saved)
{
	struct registers *registers = &task->registers;
	uint32_t instruction = SVC_INSTRUCTION; /* assumed for a core file, which has no code */

	memcpy(registers->dwarf, saved, sizeof(registers->dwarf));
	memcpy(registers->arguments, saved, sizeof(registers->arguments));
	registers->pc = saved[32];
	target_read(target, registers->pc, &instruction);
	registers->syscall = instruction == SVC_INSTRUCTION ? (long)saved[8] : NO_SYSCALL;
}

#else

const unsigned int elf_machine = EM_NONE, register_count = 1, stack_pointer;
const uint32_t preserved_registers;

void registers_decode(const struct target *target, struct task *task, const elf_gregset_t saved)
{
	command_fail("only x86-64 and arm64 are supported");
}

#endif
#endif
