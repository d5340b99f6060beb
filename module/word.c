// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/pagemap.h>
#include <linux/sched/signal.h>

#include "hooks.h"
#include "word.h"

/* Does @vma map the file's own pages, rather than private copies of them? */
static bool vma_maps_file_pages(const struct vm_area_struct *vma)
{
	return vma->vm_file && ((vma->vm_flags & VM_MAYSHARE) || !(vma->vm_flags & VM_WRITE));
}

static bool vma_can_hold_word(const struct vm_area_struct *vma, enum tutex_access access)
{
	vm_flags_t allowed = access == TUTEX_WRITE ? VM_WRITE : VM_READ | VM_WRITE;
	umode_t mode;

	if (!(vma->vm_flags & allowed) || (vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP)))
		return false;
	if (!vma_maps_file_pages(vma))
		return vma->vm_flags & VM_WRITE; /* otherwise the word could never change */

	/* In other kinds of file, one offset may be different memory for each process. */
	mode = file_inode(vma->vm_file)->i_mode;
	return S_ISREG(mode) || S_ISBLK(mode);
}

/*
 * A shared key is (file, offset). It does not depend on the page, so it stays
 * the same when the page is evicted, moved, or part of a huge one. Anonymous
 * shared memory has a file too, in shmem.
 */
int tutex_word_get_shared(struct tutex_word *word, enum tutex_access access)
{
	unsigned long address = word->key.offset;
	struct vm_area_struct *vma;
	int err = 0;

	if (mmap_read_lock_killable(current->mm))
		return -EINTR;

	vma = vma_lookup(current->mm, address);
	if (!vma || !vma_can_hold_word(vma, access)) {
		err = -EFAULT;
	} else if (vma_maps_file_pages(vma)) {
		word->file = get_file(vma->vm_file);
		word->key.space = (unsigned long)vma->vm_file->f_mapping;
		word->key.offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + (address - vma->vm_start);
	} else {
		word->key.space |= TUTEX_UNSHARED_MAPPING;
	}

	mmap_read_unlock(current->mm);
	return err;
}

/* Not fault_in_writeable(): that one writes a zero into the live word. */
static int fault_in_for_write(const struct tutex_word *word)
{
	bool unlocked;
	int err;

	/*
	 * Passing &unlocked lets SIGKILL abort the fault. A thread that is already
	 * being killed must not pass it: it may have a semaphore's unit to return.
	 */
	mmap_read_lock(current->mm);
	err = fixup_user_fault(current->mm, (unsigned long)word->address, FAULT_FLAG_WRITE,
			       fatal_signal_pending(current) ? NULL : &unlocked);
	mmap_read_unlock(current->mm);
	return err;
}

/* Prepare to repeat an access that failed with @err. Returns 0, or the final error. */
int tutex_word_fault_in(const struct tutex_word *word, enum tutex_access access, int err)
{
	if (err == -EFAULT && access == TUTEX_WRITE && fault_in_for_write(word))
		return -EFAULT;
	if (err == -EFAULT && access == TUTEX_READ && fault_in_readable(word->address, word->bytes))
		return -EFAULT;

	/* Every retry loop passes through here, so each lets others run and can be killed. */
	tutex_count(TUTEX_STAT_RETRIES);
	cond_resched();
	return fatal_signal_pending(current) ? -EINTR : 0;
}
