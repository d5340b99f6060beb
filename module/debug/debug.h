/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TUTEX_DEBUG_H
#define TUTEX_DEBUG_H

#include "key.h"
#include "sleeper.h"

/* Set in a key.space that is not a pointer, but the number that Linux has given to a file. */
#define TUTEX_NUMBERED_FILE 2

/* alias.c */
u64 tutex_space_alias(const struct tutex_key *key);
u32 tutex_bucket_alias(u32 bucket);
u32 tutex_bucket_from_alias(u32 alias);
u32 tutex_slot_alias(const struct tutex_key *key, bool sema);

/* inspect.c. These may sleep. */
u64 tutex_table_waiters(void);
u64 tutex_sema_waiters(void);
unsigned int tutex_table_waiters_on(const struct tutex_key *key);
int tutex_op_stats(struct tutex_stats __user *user_stats);
int tutex_op_waiters(const struct tutex_word_args *args);

/* snapshot.c */
void tutex_snapshot_init(void);
void tutex_snapshot_exit(void);

/* trace.c */
void tutex_report_requeue(const struct tutex_sleeper *sleeper, const struct tutex_key *from,
			  const struct tutex_key *to);

#endif /* TUTEX_DEBUG_H */
