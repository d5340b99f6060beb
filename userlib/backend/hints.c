// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/mman.h>

#include "backend.h"
#include "device.h"
#include "hints.h"
#include "syscall.h"

/* Mapping the hints costs about this many wakes, so a process first shows that it would gain. */
#define IDLE_WAKES_BEFORE_HINTS 1000

/* Not the C library's mmap(): an allocator may have replaced that, and be waiting for this wake. */
#ifdef SYS_mmap2
#define MMAP_SYSCALL SYS_mmap2
#else
#define MMAP_SYSCALL SYS_mmap
#endif

/* NULL on failure. It opens a descriptor of its own, to be sure of what it maps. */
static const struct tutex_hints *map_hints(void)
{
	int fd = tutex_device_open();
	long address;

	if (fd < 0)
		return NULL;

	address = tutex_syscall(MMAP_SYSCALL, 0, sizeof(struct tutex_hints), PROT_READ, MAP_SHARED,
				fd, 0);
	tutex_close(fd);
	return (unsigned long)address > -4096UL ? NULL : (const struct tutex_hints *)address;
}

void tutex_note_idle_wake(void)
{
	struct tutex_process *process = tutex_process();

	if (tutex_backend() != TUTEX_BACKEND_DEVICE ||
	    tutex_peek(&process->idle_wakes) >= IDLE_WAKES_BEFORE_HINTS)
		return;

	if (__atomic_add_fetch(&process->idle_wakes, 1, __ATOMIC_RELAXED) ==
	    IDLE_WAKES_BEFORE_HINTS)
		__atomic_store_n(&process->hints, map_hints(), __ATOMIC_RELEASE);
}
