/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * To its caller a switch is an ordinary function, so it saves only what the
 * ABI says that a function preserves. From the saved stack pointer upwards:
 *
 *     x29 (frame), x30 (return address), x19 to x28, d8 to d15, floating-point modes
 *
 * The .cfi lines describe that to debuggers. They hold for both stacks.
 */
#ifdef __aarch64__

#include "function.inc"

#define MODES 160
#define FRAME 176

.macro save first, second, offset
	stp	\first, \second, [sp, \offset]
	.cfi_rel_offset \first, \offset
	.cfi_rel_offset \second, \offset + 8
.endm

.macro restore first, second, offset
	ldp	\first, \second, [sp, \offset]
	.cfi_restore \first
	.cfi_restore \second
.endm

.macro each_pair action
	\action	x29, x30, 0
	\action	x19, x20, 16
	\action	x21, x22, 32
	\action	x23, x24, 48
	\action	x25, x26, 64
	\action	x27, x28, 80
	\action	d8, d9, 96
	\action	d10, d11, 112
	\action	d12, d13, 128
	\action	d14, d15, 144
.endm

	.text

/* x0: from, x1: to */
function tutex_stack_switch
	sub	sp, sp, FRAME
	.cfi_adjust_cfa_offset FRAME
	each_pair save
	mrs	x9, fpcr
	str	x9, [sp, MODES]

	mov	x10, sp
	str	x10, [x0]
	ldr	x10, [x1]
	mov	sp, x10

tutex_stack_resume:			/* where a debugger may take any stopped context to be */
	ldr	x10, [sp, MODES]
	cmp	x9, x10
	b.eq	1f			/* writing the modes is slow, and they seldom differ */
	msr	fpcr, x10
1:	each_pair restore
	add	sp, sp, FRAME
	.cfi_adjust_cfa_offset -FRAME
	ret
end tutex_stack_switch

/* x0: top, x1: start */
function tutex_stack_prepare
	and	x0, x0, -16
	sub	x0, x0, FRAME
	adr	x9, 1f
	stp	xzr, x9, [x0]		/* x29: the chain of frames ends here */
	str	x1, [x0, 16]		/* x19 */
	mrs	x9, fpcr
	str	x9, [x0, MODES]
	ret
end tutex_stack_prepare

/* The first switch returns to here, with its own arguments still in place. */
function tutex_stack_base
	.cfi_undefined x30		/* a backtrace ends here */
	nop				/* an unwinder looks just before a return address */
1:	blr	x19
	brk	0
end tutex_stack_base

#endif

	.section .note.GNU-stack, "", %progbits
