// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/hashtable.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "quota.h"

unsigned int tutex_user_waiters_max = 65536;

module_param_named(user_waiters_max, tutex_user_waiters_max, uint, 0644);
MODULE_PARM_DESC(user_waiters_max, "Watches and wait-any words for one user (default 65536)");

/* Exists while its user has waiters charged. */
struct account {
	struct hlist_node link;
	kuid_t user;
	u64 waiters;
};

static DEFINE_SPINLOCK(accounts_lock);
static DEFINE_HASHTABLE(accounts, 8);

static struct account *find_account(kuid_t user)
{
	struct account *account;

	lockdep_assert_held(&accounts_lock);
	hash_for_each_possible(accounts, account, link, __kuid_val(user))
		if (uid_eq(account->user, user))
			return account;
	return NULL;
}

int tutex_quota_charge(kuid_t user, unsigned int waiters)
{
	/* Allocating may sleep, so do it before locking, even if the account turns out to exist. */
	struct account *spare = kzalloc(sizeof(*spare), GFP_KERNEL);
	struct account *account;
	int err = 0;

	if (!spare)
		return -ENOMEM;
	spare->user = user;

	spin_lock(&accounts_lock);
	account = find_account(user) ?: spare;
	if (account->waiters + waiters > READ_ONCE(tutex_user_waiters_max)) {
		err = -EDQUOT;
	} else {
		account->waiters += waiters;
		if (account == spare) {
			hash_add(accounts, &account->link, __kuid_val(user));
			spare = NULL;
		}
	}
	spin_unlock(&accounts_lock);

	kfree(spare);
	return err;
}

void tutex_quota_refund(kuid_t user, unsigned int waiters)
{
	struct account *account;

	spin_lock(&accounts_lock);
	account = find_account(user);
	account->waiters -= waiters;
	if (!account->waiters) {
		hash_del(&account->link);
		kfree(account);
	}
	spin_unlock(&accounts_lock);
}
