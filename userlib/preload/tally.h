/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counting for --summary. Without that option these do nothing. */
#ifndef PRELOAD_TALLY_H
#define PRELOAD_TALLY_H

/* @command is the system call's second argument. */
void tally_system_call(long number, unsigned int command);
void tally_glibc_call(void);

#endif /* PRELOAD_TALLY_H */
