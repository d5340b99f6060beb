/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Which arguments are well formed. The module and the library's futex(2)
 * backend both use these, so they refuse the same calls.
 */
#ifndef TUTEX_RULES_H
#define TUTEX_RULES_H

#include "portable.h"
#include "tutex_abi.h"

#define TUTEX_WORD_FLAGS (TUTEX_SIZE_MASK | TUTEX_SHARED)
#define TUTEX_DEADLINE_FLAGS (TUTEX_TIMED | TUTEX_REALTIME)

static inline unsigned int tutex_word_bytes(__u32 flags)
{
	static const __u8 bytes[] = {
		[TUTEX_SIZE_8] = 1,
		[TUTEX_SIZE_16] = 2,
		[TUTEX_SIZE_32] = 4,
		[TUTEX_SIZE_64] = 8,
	};

	return bytes[flags & TUTEX_SIZE_MASK];
}

static inline bool tutex_word_aligned(__u64 address, __u32 flags)
{
	return !(address & (tutex_word_bytes(flags) - 1));
}

/* The largest value that such a word can hold. */
static inline __u64 tutex_word_max(__u32 flags)
{
	return ~0ULL >> (64 - 8 * tutex_word_bytes(flags));
}

static inline bool tutex_deadline_valid(const struct tutex_deadline *deadline, __u32 flags)
{
	return !(flags & TUTEX_TIMED) ||
	       (deadline->sec >= 0 && deadline->nsec >= 0 && deadline->nsec < 1000000000);
}

static inline bool tutex_wait_valid(const struct tutex_wait_args *args)
{
	return !(args->flags & ~(TUTEX_WORD_FLAGS | TUTEX_DEADLINE_FLAGS)) && args->bitset &&
	       args->expected <= tutex_word_max(args->flags) &&
	       tutex_deadline_valid(&args->deadline, args->flags);
}

static inline bool tutex_wait_any_valid(const struct tutex_wait_any_args *args)
{
	return !(args->flags & ~TUTEX_DEADLINE_FLAGS) && args->n && args->n <= TUTEX_WAIT_ANY_MAX &&
	       tutex_deadline_valid(&args->deadline, args->flags);
}

static inline bool tutex_wait_entry_valid(const struct tutex_wait_entry *entry)
{
	return !(entry->flags & ~TUTEX_WORD_FLAGS) && !entry->pad &&
	       entry->expected <= tutex_word_max(entry->flags);
}

static inline bool tutex_wake_valid(const struct tutex_wake_args *args)
{
	return !(args->flags & ~TUTEX_WORD_FLAGS) && !args->pad && args->count >= 0 && args->bitset;
}

static inline bool tutex_wake_many_valid(const struct tutex_wake_many_args *args)
{
	return !(args->flags & ~TUTEX_WORD_FLAGS) && !args->pad && args->count >= 0;
}

static inline bool tutex_wake_op_valid(const struct tutex_wake_op_args *args)
{
	return !(args->flags & ~TUTEX_SHARED) && !args->pad && args->count >= 0 &&
	       args->op_count >= 0 && args->operation.op <= TUTEX_OP_XOR &&
	       args->operation.cmp <= TUTEX_CMP_GE;
}

static inline bool tutex_swap_valid(const struct tutex_swap_args *args)
{
	return tutex_wait_valid(&args->wait) && args->restarted <= 1 && !args->pad;
}

static inline bool tutex_requeue_valid(const struct tutex_requeue_args *args)
{
	__u64 max_expected = args->flags & TUTEX_COMPARE ? tutex_word_max(args->flags) : 0;

	return !(args->flags & ~(TUTEX_WORD_FLAGS | TUTEX_COMPARE)) && !args->pad &&
	       args->wake_count >= 0 && args->move_count >= 0 && args->expected <= max_expected;
}

static inline bool tutex_acquire_valid(const struct tutex_acquire_args *args)
{
	return !(args->flags & ~(TUTEX_SHARED | TUTEX_DEADLINE_FLAGS | TUTEX_LIFO)) && !args->pad &&
	       tutex_deadline_valid(&args->deadline, args->flags);
}

static inline bool tutex_release_valid(const struct tutex_word_args *args)
{
	__u32 mode = args->flags & ~TUTEX_SHARED;

	return (!mode || mode == TUTEX_HANDOFF || mode == TUTEX_POSTED) && !args->pad;
}

static inline bool tutex_waiters_valid(const struct tutex_word_args *args)
{
	__u32 known = args->flags & TUTEX_SEMAPHORE ? TUTEX_SEMAPHORE | TUTEX_SHARED :
						      TUTEX_WORD_FLAGS;

	return !(args->flags & ~known) && !args->pad;
}

#endif /* TUTEX_RULES_H */
