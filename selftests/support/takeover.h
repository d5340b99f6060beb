/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For the suites that use the takeover, in a guest that starts without it. */
#ifndef TUTEX_SELFTESTS_TAKEOVER_H
#define TUTEX_SELFTESTS_TAKEOVER_H

#include "support.h"

/* False if the module says that it does not support this kernel. */
bool takeover_load(const char *parameters);
void takeover_switch(bool on);
/* Returns 0 or minus the errno. */
int takeover_try_unload(void);
/* Turns it off first. */
void takeover_unload(void);

/* futex(2). Returns its result, or minus its errno. @fourth is a timeout or a count. */
long raw_futex(const void *word, int op, uint32_t value, uintptr_t fourth, const void *other,
	       uint32_t last);

#endif /* TUTEX_SELFTESTS_TAKEOVER_H */
