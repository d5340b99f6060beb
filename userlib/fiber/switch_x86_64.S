/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * To its caller a switch is an ordinary function, so it saves only what the
 * ABI says that a function preserves. From the saved stack pointer upwards:
 *
 *     floating-point modes, r15, r14, r13, r12, rbx, rbp, return address
 *
 * The .cfi lines describe that to debuggers. They hold for both stacks.
 */
#ifdef __x86_64__

#include "function.inc"

.macro save register
	push	\register
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \register, 0
.endm

.macro restore register
	pop	\register
	.cfi_adjust_cfa_offset -8
	.cfi_restore \register
.endm

	.text

/* rdi: from, rsi: to */
function tutex_stack_switch
	save	%rbp
	save	%rbx
	save	%r12
	save	%r13
	save	%r14
	save	%r15
	sub	$8, %rsp
	.cfi_adjust_cfa_offset 8
	stmxcsr	(%rsp)
	fnstcw	4(%rsp)

	mov	%rsp, (%rdi)
	mov	(%rsi), %rsp

tutex_stack_resume:			/* where a debugger may take any stopped context to be */
	ldmxcsr	(%rsp)
	fldcw	4(%rsp)
	add	$8, %rsp
	.cfi_adjust_cfa_offset -8
	restore	%r15
	restore	%r14
	restore	%r13
	restore	%r12
	restore	%rbx
	restore	%rbp
	mov	%rdi, %rax
	ret
end tutex_stack_switch

/* rdi: top, rsi: start */
function tutex_stack_prepare
	and	$-16, %rdi
	lea	-64(%rdi), %rax
	stmxcsr	(%rax)
	fnstcw	4(%rax)
	mov	%rsi, 40(%rax)		/* rbx */
	movq	$0, 48(%rax)		/* rbp: the chain of frames ends here */
	lea	1f(%rip), %rdx
	mov	%rdx, 56(%rax)
	ret
end tutex_stack_prepare

/* The first switch returns to here, with its own arguments still in place. */
function tutex_stack_base
	.cfi_undefined %rip		/* a backtrace ends here */
	nop				/* an unwinder looks just before a return address */
1:	call	*%rbx
	ud2
end tutex_stack_base

#endif

	.section .note.GNU-stack, "", %progbits
