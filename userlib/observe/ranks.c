// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a program tells the lock-order checker. This is in libtutex itself. */
#include <tutex/order.h>

#include "../backend/tracepoint.h"

void tutex_order_rank(void *lock, enum tutex_kind kind, uint32_t rank)
{
	if (tutex_tracing())
		tutex_trace_event(TUTEX_ON_RANK, kind, lock, rank);
}

void tutex_order_forget(const void *lock)
{
	tutex_trace(TUTEX_ON_FORGET, WORD, lock, 0);
}
