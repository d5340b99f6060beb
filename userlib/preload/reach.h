/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Who else can reach a shared word? A waiter in the module would miss a wake
 * from anyone who does not run under the preload: another process that maps
 * the same file, or the kernel. Such words wait on Linux.
 *
 * An answer may err towards "yes", which is always safe.
 */
#ifndef PRELOAD_REACH_H
#define PRELOAD_REACH_H

#include <stdbool.h>
#include <stdint.h>

/* Is @address in a shared mapping of a file or a System V segment, which others could map too? */
bool outsiders_can_map(uintptr_t address);

/* Might the kernel or an outsider wake the shared word at @address, while it holds @value? */
bool outsiders_can_wake(uintptr_t address, uint32_t value);

/* Learn from a system call: before it is made, and once it has returned @result. */
void reach_before_call(long number, const long args[]);
void reach_after_call(long number, const long args[], long result);

#endif /* PRELOAD_REACH_H */
