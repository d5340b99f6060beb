// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "dispatch.h"
#include "rules.h"

int tutex_dispatch(const struct tutex_ioctl_ops *ops, unsigned int command, void *args)
{
	switch (command) {
	case TUTEX_IOC_WAIT:
		return tutex_wait_valid(args) ? ops->wait(args) : -EINVAL;
	case TUTEX_IOC_WAIT_ANY:
		if (!ops->wait_any)
			return -EOPNOTSUPP;
		return tutex_wait_any_valid(args) ? ops->wait_any(args) : -EINVAL;
	case TUTEX_IOC_WAKE:
		return tutex_wake_valid(args) ? ops->wake(args) : -EINVAL;
	case TUTEX_IOC_WAKE_ONE:
		return ops->wake(
			&(struct tutex_wake_args){ (uintptr_t)args, 1, TUTEX_BITSET_ANY, 0, 0 });
	case TUTEX_IOC_WAKE_MANY:
		return tutex_wake_many_valid(args) ? ops->wake_many(args) : -EINVAL;
	case TUTEX_IOC_WAKE_OP:
		return tutex_wake_op_valid(args) ? ops->wake_op(args) : -EINVAL;
	case TUTEX_IOC_SWAP:
		return tutex_swap_valid(args) ? ops->swap(args) : -EINVAL;
	case TUTEX_IOC_REQUEUE:
		return tutex_requeue_valid(args) ? ops->requeue(args) : -EINVAL;
	case TUTEX_IOC_ACQUIRE:
		return tutex_acquire_valid(args) ? ops->acquire(args) : -EINVAL;
	case TUTEX_IOC_RELEASE:
		return tutex_release_valid(args) ? ops->release(args) : -EINVAL;
	case TUTEX_IOC_WAITERS:
		return tutex_waiters_valid(args) ? ops->waiters(args) : -EINVAL;
	default:
		return -EOPNOTSUPP;
	}
}
