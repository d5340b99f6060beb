/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The semaphore table in user space. The contracts are those of the module's
 * ioctls, except that the arguments must be valid and the word writable.
 */
#ifndef TUTEX_SEMA_TABLE_H
#define TUTEX_SEMA_TABLE_H

#include <tutex/base.h>

int tutex_table_acquire(const struct tutex_acquire_args *args);
int tutex_table_release(const struct tutex_word_args *args);

/* Of a private semaphore. */
int tutex_table_waiters(__u64 word);

#endif /* TUTEX_SEMA_TABLE_H */
