/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A waiter on a thread's stack is already paid for: the thread counts against
 * RLIMIT_NPROC. The others, in watches and in waits on many words, count here
 * against their user.
 */
#ifndef TUTEX_QUOTA_H
#define TUTEX_QUOTA_H

#include <linux/uidgid.h>

extern unsigned int tutex_user_waiters_max;

/* -EDQUOT if @user would hold more than tutex_user_waiters_max. */
int tutex_quota_charge(kuid_t user, unsigned int waiters);
void tutex_quota_refund(kuid_t user, unsigned int waiters);

#endif /* TUTEX_QUOTA_H */
