/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The futex table's sources, its calls as user space makes them, and what they promise. */
#ifndef SCENARIOS_FUTEX_H
#define SCENARIOS_FUTEX_H

#include "sleeper.c"
#include "table.c"
#include "wait.c"
#include "wake.c"
#include "word.c"

static u32 words[64];
static u32 *const word = words;
static u32 *colliding_word; /* in the same bucket as @word */
static u32 *distant_word; /* in the other bucket */

/* The sum of the wakes' results, minus the number of waits that returned 0. */
static atomic_t unmatched_wakes;

/* One wait for *@address to stop being 0. */
static inline int wait_once(u32 *address, u32 flags)
{
	const struct tutex_wait_args args = {
		.word = (unsigned long)address,
		.bitset = TUTEX_BITSET_ANY,
		.flags = flags,
	};
	int ret = tutex_op_wait(&args);

	if (ret == 0)
		atomic_dec(&unmatched_wakes);
	else if (ret == -EAGAIN)
		assert(READ_ONCE(*address) != 0);
	else if (ret == -ETIMEDOUT)
		assert(flags & TUTEX_TIMED);
	else
		assert(current->has_signal && ret == (flags ? -ERESTARTNOHAND : -ERESTARTSYS));
	return ret;
}

static inline void wake(u32 *address, int count)
{
	const struct tutex_wake_args args = {
		.word = (unsigned long)address,
		.count = count,
		.bitset = TUTEX_BITSET_ANY,
	};
	int woken = tutex_op_wake(&args);

	assert(woken >= 0 && woken <= count);
	atomic_add(woken, &unmatched_wakes);
}

static struct tutex_bucket *bucket_of(u32 *address)
{
	return tutex_bucket_of(&(struct tutex_key){ .offset = (unsigned long)address });
}

static void scenario_set_up(void)
{
	tutex_table.bits = 1;
	assert(tutex_table_init() == 0);
	for (u32 *other = words + 1; other < words + ARRAY_SIZE(words); other++) {
		if (bucket_of(other) == bucket_of(word))
			colliding_word = other;
		else
			distant_word = other;
	}
	assert(colliding_word && distant_word);
}

static void scenario_check(void)
{
	assert(atomic_read(&unmatched_wakes) == 0);
	for (size_t i = 0; i < BIT(tutex_table.bits); i++) {
		assert(atomic_read(&tutex_table.buckets[i].waiters) == 0);
		assert(!tutex_table.buckets[i].chain.first);
	}
}

#endif /* SCENARIOS_FUTEX_H */
