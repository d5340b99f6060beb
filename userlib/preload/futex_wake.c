// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Wakes and requeues. The side where the word's waiters belong does the real
 * call, with its checks. The other side then gets what is left of the counts.
 */
#include <limits.h>

#include "futex.h"
#include "reach.h"
#include "../backend/syscall.h"

/* The part of a call that both sides may have to do. A wake is a requeue that moves nobody. */
struct sweep {
	const uint32_t *from, *to;
	int wake_count, move_count;
	uint32_t bitset;
	unsigned int sharing;
};

/* Linux wakes a waiter before it looks at the count. */
static int at_least_one(int count)
{
	return count > 0 ? count : 1;
}

static bool belongs_to_linux(const uint32_t *word, unsigned int sharing)
{
	return sharing && outsiders_can_map((uintptr_t)word);
}

static struct sweep waking(const uint32_t *word, int count, uint32_t bitset, unsigned int sharing)
{
	return (struct sweep){ .from = word,
			       .wake_count = count,
			       .bitset = bitset,
			       .sharing = sharing };
}

/* The module must not keep a waiter on a word that outsiders wake. A spurious wake is allowed. */
static struct sweep fit_for_module(struct sweep sweep)
{
	if (sweep.to && sweep.sharing && sweep.move_count > 0 && sweep.wake_count >= 0 &&
	    outsiders_can_wake((uintptr_t)sweep.to, 0)) {
		if (__builtin_add_overflow(sweep.wake_count, sweep.move_count, &sweep.wake_count))
			sweep.wake_count = INT_MAX;
		sweep.move_count = 0;
	}
	return sweep;
}

static long sweep_module(struct sweep sweep)
{
	if (!sweep.move_count)
		return tutex_wake_bitset(sweep.from, sweep.wake_count, sweep.bitset, sweep.sharing);

	sweep = fit_for_module(sweep);
	return tutex_requeue(sweep.from, sweep.to, sweep.wake_count, sweep.move_count,
			     sweep.sharing);
}

static long sweep_linux(struct sweep sweep)
{
	int op = sweep.move_count ? FUTEX_REQUEUE : FUTEX_WAKE_BITSET;

	if (!linux_may_hold_waiters(sweep.sharing))
		return 0;
	return tutex_syscall(SYS_futex, (long)sweep.from,
			     op | (sweep.sharing ? 0 : FUTEX_PRIVATE_FLAG), sweep.wake_count,
			     sweep.move_count, (long)sweep.to, (long)sweep.bitset);
}

/* One side has dealt with @done waiters, or failed. Let the @other do the rest of @sweep. */
static long finish(long done, struct sweep sweep, long (*other)(struct sweep))
{
	int woken = done < sweep.wake_count ? done : sweep.wake_count;
	long more;

	if (done < 0)
		return done;

	sweep.wake_count -= woken;
	sweep.move_count -= done - woken;
	if (!sweep.wake_count && !sweep.move_count)
		return done;

	/* Linux says EINVAL to a plain wake that meets a priority-inheritance waiter. */
	more = other(sweep);
	if (more < 0)
		return more == -EINVAL && !done ? more : done;
	return done + more;
}

long futex_wake(const struct futex_call *call)
{
	bool plain = ((int)call->op & FUTEX_CMD_MASK) == FUTEX_WAKE;
	struct sweep sweep = waking(call->word, at_least_one(call->value),
				    plain ? TUTEX_BITSET_ANY : (uint32_t)call->value3,
				    sharing_of(call->op));
	long woken;

	if (belongs_to_linux(call->word, sweep.sharing))
		return finish(futex_on_linux(call), sweep, sweep_module);

	woken = sweep_module(sweep);
	return woken < 0 ? ASK_LINUX : finish(woken, sweep, sweep_linux);
}

long futex_requeue(const struct futex_call *call)
{
	struct sweep sweep = waking(call->word, call->value, TUTEX_BITSET_ANY,
				    sharing_of(call->op));
	struct sweep fit;
	int done;

	sweep.to = call->word2;
	sweep.move_count = call->timeout_or_count;
	if (belongs_to_linux(call->word, sweep.sharing))
		return finish(futex_on_linux(call), sweep, sweep_module);

	fit = fit_for_module(sweep);
	if (((int)call->op & FUTEX_CMD_MASK) == FUTEX_CMP_REQUEUE)
		done = tutex_cmp_requeue(fit.from, (uint32_t)call->value3, fit.to, fit.wake_count,
					 fit.move_count, fit.sharing);
	else
		done = tutex_requeue(fit.from, fit.to, fit.wake_count, fit.move_count, fit.sharing);
	return finish(answer_or_ask_linux(done), sweep, sweep_linux);
}

static int32_t signed_12_bits(uint32_t bits)
{
	return (int32_t)(bits << 20) >> 20;
}

/* The reverse of FUTEX_OP(). */
static struct tutex_operation decode(uint32_t bits)
{
	int32_t operand = signed_12_bits(bits >> 12);

	return (struct tutex_operation){
		.op = bits >> 28 & 7,
		.operand = bits >> 28 & FUTEX_OP_OPARG_SHIFT ? (int32_t)(1U << (operand & 31)) :
							       operand,
		.cmp = bits >> 24 & 15,
		.comparand = signed_12_bits(bits),
	};
}

/* The second side cannot know how the condition came out, so it takes it to have held. */
long futex_wake_op(const struct futex_call *call)
{
	unsigned int sharing = sharing_of(call->op);
	int count = at_least_one(call->value), op_count = at_least_one(call->timeout_or_count);
	long (*other)(struct sweep) = sweep_linux;
	long woken, more, op_more;

	if (belongs_to_linux(call->word2, sharing)) {
		other = sweep_module;
		woken = futex_on_linux(call);
	} else {
		woken = answer_or_ask_linux(tutex_wake_op(call->word, count, call->word2, op_count,
							  decode(call->value3), sharing));
	}
	if (woken < 0)
		return woken;

	more = other(waking(call->word, count, TUTEX_BITSET_ANY, sharing));
	op_more = other(waking(call->word2, op_count, TUTEX_BITSET_ANY, sharing));
	return woken + (more > 0 ? more : 0) + (op_more > 0 ? op_more : 0);
}

/* Linux refuses to requeue a plain waiter onto a lock that inherits priority. Ours are such. */
long futex_requeue_pi(const struct futex_call *call)
{
	long ret = futex_on_linux(call);

	return !ret && tutex_waiters(call->word, sharing_of(call->op)) > 0 ? -EINVAL : ret;
}

/* The calls of Linux 6.7. Linux goes first, as it may not have them, and vets the arguments. */

long futex2_wake(const struct futex_call *call)
{
	int count = call->args[2];
	struct sweep sweep = waking(call->word, count ? at_least_one(count) : 0, call->args[1],
				    sharing_of(call->args[3]));

	return finish(futex_on_linux(call), sweep, sweep_module);
}

long futex2_requeue(const struct futex_call *call)
{
	const struct futex_waitv *pair = (const struct futex_waitv *)call->args[0];
	long done = futex_on_linux(call);
	struct sweep sweep;

	if (done < 0)
		return done;

	sweep = waking((const uint32_t *)(uintptr_t)pair[0].uaddr, call->args[2], TUTEX_BITSET_ANY,
		       sharing_of(pair[0].flags));
	sweep.to = (const uint32_t *)(uintptr_t)pair[1].uaddr;
	sweep.move_count = call->args[3];
	return finish(done, sweep, sweep_module);
}
