// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/futex.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "glibc.h"
#include "reach.h"
#include "settings.h"
#include "../backend/syscall.h"

#define MAX_RANGES 1024

/* No lock guards these, since mmap() is called from signal handlers and from inside malloc. */
static struct range {
	uintptr_t start; /* 0 if the slot is free; claimed first, and cleared last */
	uintptr_t end;
} ranges[MAX_RANGES];
static unsigned int ranges_used; /* the slots after these were never claimed */
static bool ranges_overflowed;

/* Set once the program has named a word of its own for the kernel to wake when a thread ends. */
static bool kernel_wakes_words;

static struct range *range_holding(uintptr_t address)
{
	for (unsigned int i = 0; i < tutex_peek(&ranges_used); i++) {
		uintptr_t start = __atomic_load_n(&ranges[i].start, __ATOMIC_ACQUIRE);

		if (start && start <= address && address < tutex_peek(&ranges[i].end))
			return &ranges[i];
	}
	return NULL;
}

static void remember(uintptr_t start, size_t length)
{
	uintptr_t page_mask = getpagesize() - 1;

	for (unsigned int i = 0; i < MAX_RANGES; i++) {
		unsigned int used = tutex_peek(&ranges_used);
		uintptr_t unclaimed = 0;

		if (tutex_peek(&ranges[i].start) ||
		    !tutex_cas(&ranges[i].start, &unclaimed, start, __ATOMIC_ACQUIRE))
			continue;

		__atomic_store_n(&ranges[i].end, (start + length + page_mask) & ~page_mask,
				 __ATOMIC_RELAXED);
		while (used <= i && !tutex_cas(&ranges_used, &used, i + 1, __ATOMIC_RELAXED))
			;
		return;
	}
	__atomic_store_n(&ranges_overflowed, true, __ATOMIC_RELAXED);
}

static void release(struct range *range)
{
	__atomic_store_n(&range->end, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&range->start, 0, __ATOMIC_RELEASE);
}

/* Call while the addresses are still mapped. A range that goes only in part is kept whole. */
static void forget(uintptr_t start, size_t length)
{
	struct range *range = range_holding(start);

	if (range && tutex_peek(&range->start) == start &&
	    tutex_peek(&range->end) - start - getpagesize() < length)
		release(range);
}

bool outsiders_can_map(uintptr_t address)
{
	return !settings()->own_files && (tutex_peek(&ranges_overflowed) || range_holding(address));
}

/* By custom, the word that is woken when a thread ends holds its id. Signal 0 only looks it up. */
static bool is_our_thread(uint32_t value)
{
	return value > 1 && !tutex_syscall(SYS_tgkill, getpid(), value, 0, 0, 0, 0);
}

bool outsiders_can_wake(uintptr_t address, uint32_t value)
{
	/* When the owner of a robust lock dies, the kernel wakes it if this bit is set. */
	return (value & FUTEX_WAITERS) || tutex_peek(&kernel_wakes_words) ||
	       outsiders_can_map(address) || is_our_thread(value);
}

/* Watching the calls that matter */

static void note_kernel_wakes(bool does)
{
	if (does)
		__atomic_store_n(&kernel_wakes_words, true, __ATOMIC_RELAXED);
}

/* Even a private mapping shows the file itself, as long as it cannot be written. */
static void *note_mmap(void *start, size_t length, int prot, int flags)
{
	if (start != MAP_FAILED && !(flags & MAP_ANONYMOUS) &&
	    ((flags & MAP_SHARED) || !(prot & PROT_WRITE)))
		remember((uintptr_t)start, length);
	return start;
}

static void *note_mremap(void *start, size_t length, const void *old)
{
	if (start != MAP_FAILED && range_holding((uintptr_t)old))
		remember((uintptr_t)start, length);
	return start;
}

static void *note_shmat(void *start, int id)
{
	struct shmid_ds segment;

	if (start != MAP_FAILED && !shmctl(id, IPC_STAT, &segment))
		remember((uintptr_t)start, segment.shm_segsz);
	return start;
}

void reach_before_call(long number, const long args[])
{
	if (number == SYS_munmap)
		forget(args[0], args[1]);

	/* The flags of clone3() are behind a pointer that may be bad, so assume the worst. */
	note_kernel_wakes(number == SYS_set_tid_address || number == SYS_set_robust_list ||
			  number == SYS_clone3 ||
			  (number == SYS_clone && (args[0] & CLONE_CHILD_CLEARTID)));
}

void reach_after_call(long number, const long args[], long result)
{
	switch (number) {
#ifdef SYS_mmap2
	case SYS_mmap2:
#else
	case SYS_mmap:
#endif
		note_mmap((void *)result, args[1], args[2], args[3]);
		break;
	case SYS_mremap:
		note_mremap((void *)result, args[2], (void *)args[0]);
		break;
	case SYS_shmat:
		note_shmat((void *)result, args[0]);
		break;
	}
}

INTERPOSE void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	return note_mmap(GLIBC(mmap)(addr, len, prot, flags, fd, offset), len, prot, flags);
}

INTERPOSE void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
	return note_mmap(GLIBC(mmap64)(addr, len, prot, flags, fd, offset), len, prot, flags);
}

INTERPOSE void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
	void *target = NULL;
	va_list rest;

	va_start(rest, flags);
	if (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))
		target = va_arg(rest, void *);
	va_end(rest);
	return note_mremap(GLIBC(mremap)(addr, old_len, new_len, flags, target), new_len, addr);
}

INTERPOSE int munmap(void *addr, size_t len)
{
	forget((uintptr_t)addr, len);
	return GLIBC(munmap)(addr, len);
}

INTERPOSE void *shmat(int shmid, const void *shmaddr, int shmflg)
{
	return note_shmat(GLIBC(shmat)(shmid, shmaddr, shmflg), shmid);
}

INTERPOSE int shmdt(const void *shmaddr)
{
	forget((uintptr_t)shmaddr, SIZE_MAX);
	return GLIBC(shmdt)(shmaddr);
}

INTERPOSE int clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
	void *parent_tid, *tls, *child_tid;
	va_list rest;

	va_start(rest, arg);
	parent_tid = va_arg(rest, void *);
	tls = va_arg(rest, void *);
	child_tid = va_arg(rest, void *);
	va_end(rest);

	note_kernel_wakes(flags & CLONE_CHILD_CLEARTID);
	return GLIBC(clone)(fn, child_stack, flags, arg, parent_tid, tls, child_tid);
}
