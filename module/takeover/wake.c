// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Wake, wake-op and requeue. When both tables may hold waiters, the one that
 * gets no new waits goes first, since its waiters are the older ones.
 */
#include "takeover.h"

static __always_inline int leave(int ret)
{
	this_cpu_dec(wakes_in_progress);
	return ret;
}

/* Wake */

static int wake_in_linux(u32 __user *address, unsigned int flags, int count, u32 bitset)
{
	if (!count)
		return 0;
	return linux_calls.wake(address, flags & ~LINUX_ROBUST_UNLOCK, IF_ROBUST_UNLOCK(NULL) count,
				bitset);
}

static noinline int wake_in_both(struct tutex_key key, u32 __user *address, unsigned int flags,
				 int count, u32 bitset)
{
	int ours, theirs;

	if (READ_ONCE(takeover_on)) {
		theirs = wake_in_linux(address, flags, count, bitset);
		ours = tutex_wake_key(key, count - max(theirs, 0), bitset, TUTEX_ANY_CPU);
	} else {
		ours = tutex_wake_key(key, count, bitset, TUTEX_ANY_CPU);
		theirs = wake_in_linux(address, flags, count - ours, bitset);
	}

	/*
	 * -EINVAL means that Linux found a priority-inheriting waiter. The address was
	 * good, so after any other error the word has been unmapped, which is no fault.
	 */
	return theirs == -EINVAL ? theirs : ours + max(theirs, 0);
}

static __always_inline int wake(struct tutex_key key, u32 __user *address, unsigned int flags,
				int count, u32 bitset)
{
	count = max(count, 1); /* Linux wakes a waiter before it looks at the count */
	if (likely(linux_table_empty()))
		return tutex_wake_key(key, count, bitset, TUTEX_ANY_CPU);
	return wake_in_both(key, address, flags, count, bitset);
}

#if HAS_ROBUST_UNLOCK
/* Free a robust mutex for its owner, and clear the robust list's pending operation. */
static noinline int robust_unlock(u32 __user *address, unsigned int flags, void __user *pending)
{
	smp_mb(); /* the critical section comes before the store that ends it */
	return put_user(0, address) || !linux_calls.clear_pending(pending, flags) ? -EFAULT : 0;
}
#endif

/* For futex_wake(). The kernel itself calls that when a thread exits, and for robust mutexes. */
int serve_wake(u32 __user *address, unsigned int flags,
	       IF_ROBUST_UNLOCK(void __user *pending) int count, u32 bitset)
{
	struct tutex_key key;
	int err = bitset ? takeover_key(&key, address, flags, TUTEX_READ) : -EINVAL;

#if HAS_ROBUST_UNLOCK
	if (!err && (flags & LINUX_ROBUST_UNLOCK))
		err = robust_unlock(address, flags, pending);
#endif
	if (err || (!count && (flags & LINUX_STRICT)))
		return leave(err);
	return leave(wake(key, address, flags, count, bitset));
}

/* Wake-op */

/* Do the operation that FUTEX_OP() has @encoded. Returns whether its condition held. */
static int change_word(u32 __user *address, u32 encoded)
{
	int operand = sign_extend32(encoded >> 12, 11), comparand = sign_extend32(encoded, 11);
	unsigned int op = encoded >> 28, cmp = (encoded >> 24) & 0xf;
	int old, err;

	if (op & FUTEX_OP_OPARG_SHIFT)
		operand = 1U << (operand & 31);

	/* No lock is held, so this may fault the page in. */
	do {
		err = arch_futex_atomic_op_inuser(op & ~FUTEX_OP_OPARG_SHIFT, operand, &old,
						  address);
	} while (err == -EAGAIN);
	if (err)
		return err;

	/* Our comparisons have Linux's numbers. It refuses an unknown one only now. */
	return cmp > FUTEX_OP_CMP_GE ? -ENOSYS : tutex_condition_holds(cmp, old, comparand);
}

/* For futex_wake_op(). The word must change once, not once for each table, so that comes first. */
int serve_wake_op(u32 __user *address, unsigned int flags, u32 __user *op_address, int count,
		  int op_count, int encoded)
{
	struct tutex_key key, op_key;
	int err, holds, woken, more = 0;

	err = takeover_key(&key, address, flags, TUTEX_READ);
	if (!err)
		err = takeover_key(&op_key, op_address, flags, TUTEX_WRITE);
	holds = err ?: change_word(op_address, encoded);
	if (holds < 0)
		return leave(holds);

	if (holds && linux_table_empty())
		return leave(tutex_wake_two_keys(&key, max(count, 1), &op_key, max(op_count, 1)));

	woken = wake(key, address, flags, count, TUTEX_BITSET_ANY);
	if (holds && woken >= 0)
		more = wake(op_key, op_address, flags, op_count, TUTEX_BITSET_ANY);
	return leave(more < 0 ? more : woken + more);
}

/* Requeue */

struct requeue {
	struct tutex_word from, to;
	unsigned int flags, to_flags;
	struct tutex_requeue_args args; /* only the counts, and what to compare */
};

static int requeue_in_ours(const struct requeue *call)
{
	return tutex_requeue_words(&call->from, &call->to, &call->args);
}

static int requeue_in_linux(const struct requeue *call)
{
	u32 expected = call->args.expected;

	return linux_calls.requeue(call->from.address, call->flags, call->to.address,
				   IF_FUTEX2(call->to_flags) call->args.wake_count,
				   call->args.move_count,
				   call->args.flags & TUTEX_COMPARE ? &expected : NULL, false);
}

/* A waiter that is moved stays in its table. */
static noinline int requeue_in_both(struct requeue *call)
{
	struct tutex_requeue_args *args = &call->args;
	bool on = READ_ONCE(takeover_on);
	int first, second, woken, rest;

	first = on ? requeue_in_linux(call) : requeue_in_ours(call);
	if (first < 0)
		return first;

	woken = min(first, args->wake_count);
	args->wake_count -= woken;
	args->move_count -= first - woken;
	if (!woken) {
		second = on ? requeue_in_ours(call) : requeue_in_linux(call);
		if (second >= 0 || !first)
			return first + second;
	}

	/*
	 * A thread that we woke may already have made the wake that the others need
	 * after their move. Or the word has changed, and it is too late to fail. So
	 * moving a waiter could strand it, but waking one early is always allowed.
	 */
	rest = min_t(s64, (s64)args->wake_count + args->move_count, INT_MAX - first);
	second = wake_in_both(call->from.key, call->from.address, call->flags, rest,
			      TUTEX_BITSET_ANY);
	return second < 0 ? second : first + second;
}

/* For futex_requeue(). */
int serve_requeue(u32 __user *from, unsigned int flags, u32 __user *to,
		  IF_FUTEX2(unsigned int to_flags) int wake_count, int move_count, u32 *expected,
		  int pi)
{
	struct requeue call __uninitialized;
	int ret;

	if (wake_count < 0 || move_count < 0)
		return leave(-EINVAL);

	/* Only Linux has waiters for FUTEX_CMP_REQUEUE_PI. That call refuses any other kind. */
	if (pi) {
		ret = linux_calls.requeue(from, flags, to, IF_FUTEX2(to_flags) wake_count,
					  move_count, expected, pi);
		if (!ret && !takeover_word(&call.from, from, flags) &&
		    tutex_table_waiters_on(&call.from.key))
			ret = -EINVAL;
		return leave(ret);
	}

	call.flags = flags;
#if HAS_FUTEX2
	call.to_flags = to_flags;
#else
	call.to_flags = flags;
#endif
	call.args.wake_count = wake_count;
	call.args.move_count = move_count;
	call.args.flags = expected ? TUTEX_COMPARE : 0;
	call.args.expected = expected ? *expected : 0;

	ret = takeover_word(&call.from, from, flags) ?: takeover_word(&call.to, to, call.to_flags);
	if (!ret)
		ret = linux_table_empty() ? requeue_in_ours(&call) : requeue_in_both(&call);
	return leave(ret);
}
