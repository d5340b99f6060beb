// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Sorting the program's futex calls. */
#include "futex.h"
#include "../backend/backend.h"
#include "../backend/syscall.h"

/* Threads that may be asleep on Linux. While there are none, a private wake need not go there. */
static unsigned int strays;

long futex_on_linux(const struct futex_call *call)
{
	const long *args = call->args;

	return tutex_syscall(call->number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

static long stray_to_linux(const struct futex_call *call)
{
	long ret;

	__atomic_fetch_add(&strays, 1, __ATOMIC_SEQ_CST);
	ret = futex_on_linux(call);
	__atomic_fetch_sub(&strays, 1, __ATOMIC_RELAXED);
	return ret;
}

/* Call after the module's half of a wake, whose barrier orders this read after the word's store. */
bool linux_may_hold_waiters(unsigned int sharing)
{
	return sharing || __atomic_load_n(&strays, __ATOMIC_SEQ_CST);
}

static long by_operation(const struct futex_call *call)
{
	switch ((int)call->op & ~FUTEX_PRIVATE_FLAG) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME:
		return futex_wait(call);
	case FUTEX_WAKE:
	case FUTEX_WAKE_BITSET:
		return futex_wake(call);
	case FUTEX_WAKE_OP:
		return futex_wake_op(call);
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
		return futex_requeue(call);
	case FUTEX_CMP_REQUEUE_PI:
		return futex_requeue_pi(call);
	default:
		return ASK_LINUX;
	}
}

static long by_number(const struct futex_call *call)
{
	switch (call->number) {
	case SYS_futex_waitv:
		return futex_wait_vector(call);
	case SYS_futex_wait:
		return ASK_LINUX; /* only Linux knows whether it has this call */
	case SYS_futex_wake:
		return futex2_wake(call);
	case SYS_futex_requeue:
		return futex2_requeue(call);
	default:
		return by_operation(call);
	}
}

bool futex_handles(long number)
{
	return is_futex_call(number) || number == SYS_futex_waitv || number == SYS_futex_wait ||
	       number == SYS_futex_wake || number == SYS_futex_requeue;
}

long futex_serve(const struct futex_call *call)
{
	long ret;

	if (tutex_backend() == TUTEX_BACKEND_LINUX)
		return futex_on_linux(call);

	ret = by_number(call);
	return ret == ASK_LINUX ? stray_to_linux(call) : ret;
}
