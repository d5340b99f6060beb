/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Attaches the user's terminal to the guest. */
#ifndef VM_HOST_TERMINAL_H
#define VM_HOST_TERMINAL_H

#include "channel.h"

/*
 * Says which streams are to be a terminal in the guest. If standard input is one, every key now
 * goes there unprocessed, except that Ctrl-C raises SIGINT here. For a shell, Ctrl-] does.
 */
struct streams terminal_attach(bool to_shell);
void terminal_restore(void);

/* The standard stream on which the guest's terminal shows. */
int terminal_output(void);
struct winsize terminal_size(void);

#endif
