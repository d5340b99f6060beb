// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "../backend/backend.h"
#include "scheduler.h"
#include "wait.h"

/* If a scheduler is set during this call, its tasks begin to wait too late for it to matter. */
int tutex_task_requeue(const uint32_t *from, const uint32_t *to)
{
	const struct tutex_scheduler *scheduler = tutex_scheduler();
	struct tutex_requeue_args args = {
		.from = (uintptr_t)from,
		.to = (uintptr_t)to,
		.move_count = TUTEX_WAKE_ALL,
	};

	return (scheduler ? scheduler->call : tutex_call)(TUTEX_IOC_REQUEUE, &args);
}
