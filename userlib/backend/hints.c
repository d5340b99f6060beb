// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "hints.h"
#include "backend.h"

/* Mapping the hints costs about this many wakes, so a process first shows that it would gain. */
#define IDLE_WAKES_BEFORE_HINTS 1000

void tutex_note_idle_wake(void)
{
	struct tutex_process *process = tutex_process();

	if (tutex_backend() != TUTEX_BACKEND_DEVICE ||
	    tutex_peek(&process->idle_wakes) >= IDLE_WAKES_BEFORE_HINTS)
		return;

	if (__atomic_add_fetch(&process->idle_wakes, 1, __ATOMIC_RELAXED) ==
	    IDLE_WAKES_BEFORE_HINTS)
		__atomic_store_n(&process->hints, tutex_device_map_hints(), __ATOMIC_RELEASE);
}
