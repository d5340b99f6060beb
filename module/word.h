/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A word of user memory: its key, and access to it that is safe under a spinlock.
 *
 * Touching user memory normally sleeps if the page is absent, and nothing may
 * sleep under a spinlock. So the accesses here fail instead, with -EFAULT. The
 * caller drops its locks, and repeats for as long as tutex_word_retry() is true.
 */
#ifndef TUTEX_WORD_H
#define TUTEX_WORD_H

#include <linux/file.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include <asm/futex.h>

#include "key.h"
#include "rules.h"

/*
 * Set in key.space when TUTEX_SHARED names memory that is not shared after
 * all. As in futex(2), a shared wake never reaches a private waiter.
 */
#define TUTEX_UNSHARED_MAPPING 1

struct tutex_word {
	struct tutex_key key;
	void __user *address;
	unsigned int bytes;

	/* At most one reference, which stops key.space from being freed and reused. */
	struct file *file;
	struct mm_struct *mm;
};

enum tutex_access {
	TUTEX_READ,
	TUTEX_WRITE
};

int tutex_word_get_shared(struct tutex_word *word, enum tutex_access access);
int tutex_word_fault_in(const struct tutex_word *word, enum tutex_access access, int err);

static inline int tutex_check_address(u64 address, u32 flags)
{
	if (unlikely(!tutex_word_aligned(address, flags)))
		return -EINVAL;

	/* An aligned word lies within one page, so checking its first byte is enough. */
	if (unlikely(address > ULONG_MAX || !access_ok((void __user *)(unsigned long)address, 1)))
		return -EFAULT;
	return 0;
}

/*
 * A private key is (address space, address), which takes no lock and no
 * reference. The address space is the caller's, not that of whoever opened the
 * device: a descriptor outlives fork().
 */
static inline struct tutex_key tutex_private_key(unsigned long address)
{
	return (struct tutex_key){ (unsigned long)current->mm, untagged_addr(address) };
}

/* Check the caller's @address and work out its key. On success, tutex_word_put() must follow. */
static inline int tutex_word_get(struct tutex_word *word, u64 address, u32 flags,
				 enum tutex_access access)
{
	int err = tutex_check_address(address, flags);

	word->key = tutex_private_key(address);
	word->address = (void __user *)(unsigned long)address;
	word->bytes = tutex_word_bytes(flags);
	word->file = NULL;
	word->mm = NULL;
	return !err && (flags & TUTEX_SHARED) ? tutex_word_get_shared(word, access) : err;
}

static inline void tutex_word_put(struct tutex_word *word)
{
	if (word->file)
		fput(word->file);
	if (word->mm)
		mmdrop(word->mm);
}

static inline int tutex_word_load(const struct tutex_word *word, u64 *value)
{
	int err;

	pagefault_disable();
	if (likely(word->bytes == 4))
		err = get_user(*value, (u32 __user *)word->address);
	else if (word->bytes == 8)
		err = get_user(*value, (u64 __user *)word->address);
	else if (word->bytes == 2)
		err = get_user(*value, (u16 __user *)word->address);
	else
		err = get_user(*value, (u8 __user *)word->address);
	pagefault_enable();
	return err;
}

/* Compare-and-swap, or -EBUSY. A loop here would let user space keep our spinlock held. */
static inline int tutex_word_cas(const struct tutex_word *word, u32 old, u32 new)
{
	u32 found;
	int err;

	pagefault_disable();
	err = futex_atomic_cmpxchg_inatomic(&found, word->address, old, new);
	pagefault_enable();

	if (err == -EFAULT)
		return err;
	return err || found != old ? -EBUSY : 0;
}

/* 0 if the word holds @expected, -EAGAIN if it does not. */
static inline int tutex_word_compare(const struct tutex_word *word, u64 expected)
{
	u64 value;

	return tutex_word_load(word, &value) ?: (value == expected ? 0 : -EAGAIN);
}

/* True if the access that gave *@err should be repeated. Otherwise *@err is final. May sleep. */
static inline bool tutex_word_retry(const struct tutex_word *word, enum tutex_access access,
				    int *err)
{
	if (likely(*err != -EFAULT && *err != -EBUSY))
		return false;

	*err = tutex_word_fault_in(word, access, *err);
	return !*err;
}

#endif /* TUTEX_WORD_H */
