/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How an assembly function begins and ends, on either architecture. */

.macro function name
	.globl	\name
	.hidden	\name
	.type	\name, %function
	.balign	16
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size	\name, . - \name
.endm
