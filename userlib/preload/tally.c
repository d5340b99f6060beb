// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tally.h"
#include "futex_abi.h"
#include "settings.h"

static uint64_t *ioctl_counter(struct tally *tally, unsigned int command)
{
	switch (command) {
	case TUTEX_IOC_WAIT:
	case TUTEX_IOC_WAIT_ANY:
	case TUTEX_IOC_SWAP:
		return &tally->calls[CALL_WAIT][SIDE_MODULE];
	case TUTEX_IOC_WAKE:
	case TUTEX_IOC_WAKE_ONE:
	case TUTEX_IOC_WAKE_MANY:
	case TUTEX_IOC_WAKE_OP:
		return &tally->calls[CALL_WAKE][SIDE_MODULE];
	case TUTEX_IOC_REQUEUE:
		return &tally->calls[CALL_REQUEUE][SIDE_MODULE];
	case TUTEX_IOC_ACQUIRE:
		return &tally->calls[CALL_ACQUIRE][SIDE_MODULE];
	case TUTEX_IOC_RELEASE:
		return &tally->calls[CALL_RELEASE][SIDE_MODULE];
	default:
		return NULL;
	}
}

static enum call_kind kind_of_futex(unsigned int op)
{
	switch (op & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
		return CALL_WAIT;
	case FUTEX_WAKE:
	case FUTEX_WAKE_BITSET:
	case FUTEX_WAKE_OP:
		return CALL_WAKE;
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
		return CALL_REQUEUE;
	default:
		return CALL_PI;
	}
}

static uint64_t *counter(struct tally *tally, long number, unsigned int command)
{
	if (is_futex_call(number))
		return &tally->calls[kind_of_futex(command)][SIDE_LINUX];

	switch (number) {
	case SYS_ioctl:
		return ioctl_counter(tally, command);
	case SYS_futex_wait:
	case SYS_futex_waitv:
		return &tally->calls[CALL_WAIT][SIDE_LINUX];
	case SYS_futex_wake:
		return &tally->calls[CALL_WAKE][SIDE_LINUX];
	case SYS_futex_requeue:
		return &tally->calls[CALL_REQUEUE][SIDE_LINUX];
	default:
		return NULL;
	}
}

void tally_system_call(long number, unsigned int command)
{
	struct tally *tally = settings()->tally;
	uint64_t *count = tally ? counter(tally, number, command) : NULL;

	if (count)
		__atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

void tally_glibc_call(void)
{
	struct tally *tally = settings()->tally;

	if (tally)
		__atomic_fetch_add(&tally->glibc_calls, 1, __ATOMIC_RELAXED);
}
