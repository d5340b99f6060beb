/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A limit on the waiters that one user can make the module allocate: those of
 * watches and of long wait-any calls. RLIMIT_NPROC limits the ones on stacks.
 */
#ifndef TUTEX_QUOTA_H
#define TUTEX_QUOTA_H

#include <linux/uidgid.h>

extern unsigned int tutex_user_waiters_max;

/* -EDQUOT if @user would hold more than tutex_user_waiters_max. */
int tutex_quota_charge(kuid_t user, unsigned int waiters);
void tutex_quota_refund(kuid_t user, unsigned int waiters);

#endif /* TUTEX_QUOTA_H */
