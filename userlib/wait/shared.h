/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The wake and the release of a lock that processes share. Flags are from tutex_wake_flags(). */
#ifndef TUTEX_WAIT_SHARED_H
#define TUTEX_WAIT_SHARED_H

#include <tutex/base.h>

int tutex_shared_wake(struct tutex_wake_args *args, unsigned int flags);
int tutex_shared_release(struct tutex_word_args *args);

#endif /* TUTEX_WAIT_SHARED_H */
