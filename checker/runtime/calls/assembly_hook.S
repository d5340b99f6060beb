/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * tutex check puts a call of this before each instruction of inline assembly that uses memory, with
 * the first three arguments of note_instruction(). It keeps the flags and the other registers.
 */
#ifdef __x86_64__
	.text
	.globl __check_instruction
	.type __check_instruction, @function
__check_instruction:
	.cfi_startproc
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushf
	.irp register, rax, rcx, r8, r9, r10, r11
	push %\register
	.endr
	and $-16, %rsp
	mov %rbp, %rcx
	call note_instruction
	lea -56(%rbp), %rsp
	.irp register, r11, r10, r9, r8, rcx, rax
	pop %\register
	.endr
	popf
	pop %rbp
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size __check_instruction, . - __check_instruction
#endif

	.section .note.GNU-stack, "", %progbits
