// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "hints.h"
#include "table.h"

/* The hints of one process. They last while it has them mapped. */
struct hints {
	struct hlist_node link;
	u64 space;
	u64 id; /* never 0, never reused: a waiter can outlast the hints that counted it */
	struct tutex_hints *page;
	unsigned int mappings; /* guarded by the process's mmap lock */
	struct rcu_head rcu;
};

static DEFINE_SPINLOCK(processes_lock); /* for changes; readers use RCU */
static DEFINE_HASHTABLE(processes, 10);
static u64 last_id;

static struct hints *find_hints(u64 space)
{
	struct hints *hints;

	hash_for_each_possible_rcu(processes, hints, link, space)
		if (hints->space == space)
			return hints;
	return NULL;
}

static atomic_t *count_of(const struct hints *hints, const struct tutex_key *key)
{
	return (atomic_t *)&hints->page->waiters[tutex_hint_index(key->offset)];
}

u64 tutex_hint_raise(const struct tutex_key *key)
{
	struct hints *hints;
	u64 receipt = 0;

	rcu_read_lock();
	hints = find_hints(key->space);
	if (hints) {
		receipt = hints->id;
		atomic_inc(count_of(hints, key));
		smp_mb__after_atomic(); /* (A); the library has the matching (B) */
	}
	rcu_read_unlock();
	return receipt;
}

void tutex_hint_lower(const struct tutex_key *key, u64 receipt)
{
	struct hints *hints;

	if (!receipt)
		return;

	rcu_read_lock();
	hints = find_hints(key->space);
	if (hints && hints->id == receipt)
		atomic_dec(count_of(hints, key));
	rcu_read_unlock();
}

/* Count the waiters of one queue that came before the hints did. */
static void adopt_queue(struct tutex_waiter *first, void *data)
{
	const struct hints *hints = data;
	atomic_t *count = count_of(hints, &first->word.key);
	struct tutex_waiter *waiter = first;

	if (first->word.key.space != hints->space)
		return;

	for (int i = 0; i < TUTEX_WALK_STRIDE; i++) {
		if (waiter->sleeper && waiter->hint != hints->id) {
			waiter->hint = hints->id;
			atomic_inc(count);
		}
		waiter = list_next_entry(waiter, queue);
		if (waiter == first)
			return;
	}

	/* For the rest, the count stays raised for good. That only costs system calls. */
	atomic_inc(count);
}

static struct hints *new_hints(u64 space)
{
	struct hints *hints = kzalloc(sizeof(*hints), GFP_KERNEL_ACCOUNT);

	if (!hints)
		return NULL;
	hints->page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!hints->page) {
		kfree(hints);
		return NULL;
	}
	hints->page->address_limit = TASK_SIZE_MAX;
	hints->space = space;

	spin_lock(&processes_lock);
	hints->id = ++last_id;
	hash_add_rcu(processes, &hints->link, space);
	spin_unlock(&processes_lock);

	/* Pairs with (A): a waiter either finds these hints, or is found in its bucket. */
	smp_mb();
	tutex_table_visit(adopt_queue, hints);
	return hints;
}

static void free_hints(struct rcu_head *rcu)
{
	struct hints *hints = container_of(rcu, struct hints, rcu);

	free_page((unsigned long)hints->page);
	kfree(hints);
}

static void hints_open(struct vm_area_struct *vma)
{
	struct hints *hints = vma->vm_private_data;

	hints->mappings++;
}

static void hints_close(struct vm_area_struct *vma)
{
	struct hints *hints = vma->vm_private_data;

	if (--hints->mappings)
		return;

	spin_lock(&processes_lock);
	hash_del_rcu(&hints->link);
	spin_unlock(&processes_lock);
	call_rcu(&hints->rcu, free_hints);
}

static vm_fault_t hints_fault(struct vm_fault *fault)
{
	const struct hints *hints = fault->vma->vm_private_data;

	fault->page = virt_to_page(hints->page);
	get_page(fault->page);
	return 0;
}

static const struct vm_operations_struct hints_vm_ops = {
	.open = hints_open,
	.close = hints_close,
	.fault = hints_fault,
};

int tutex_hints_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct hints *hints;

	if (vma->vm_pgoff || vma_pages(vma) != 1 || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;

	rcu_read_lock();
	hints = find_hints((unsigned long)vma->vm_mm);
	rcu_read_unlock();
	if (!hints)
		hints = new_hints((unsigned long)vma->vm_mm);
	if (!hints)
		return -ENOMEM;

	/* A child of fork() must not inherit them. VM_IO keeps madvise() from undoing that. */
	tutex_vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_IO, VM_MAYWRITE | VM_MAYEXEC);
	vma->vm_private_data = hints;
	vma->vm_ops = &hints_vm_ops;
	hints_open(vma);
	return 0;
}
