// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "parking.h"

static __thread struct tutex_fiber *running __attribute__((tls_model("initial-exec")));

/* Never inlined: a compiler assumes that a function stays on one thread. */
__attribute__((noinline)) struct tutex_fiber *tutex_running_fiber(void)
{
	return running;
}

__attribute__((noinline)) void tutex_set_running_fiber(struct tutex_fiber *fiber)
{
	running = fiber;
}

void tutex_lock_as_thread_slow(tutex_hybrid_t *lock)
{
	struct tutex_fiber *fiber = running;

	if (fiber)
		running = NULL;
	tutex_hybrid_lock(lock);
	if (fiber)
		running = fiber;
}
