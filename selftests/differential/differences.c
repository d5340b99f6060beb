// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every way in which the module is meant to differ from futex(2). The random
 * sequences avoid each, and a short script shows that it is real.
 */
#include <errno.h>
#include <sys/prctl.h>

#include "differential.h"

#ifndef PR_FUTEX_HASH
#define PR_FUTEX_HASH 78
#define PR_FUTEX_HASH_SET_SLOTS 1
#endif

/* For each sleeper in a WAIT_ANY, a bit for every cell that it may be queued on. */
static unsigned int reach[SLEEPERS];

static unsigned int cell_bit(const struct word *word)
{
	return 1U << cell_of(word->place);
}

static unsigned int words_in(const struct op *op)
{
	return op->kind <= WAKE_OP && op->n <= OP_WORDS ? op->n : 0;
}

static bool shares(const struct op *op, enum place place)
{
	for (unsigned int i = 0; i < words_in(op); i++)
		if (op->words[i].place == place && op->words[i].shared)
			return true;
	return false;
}

static int lowest_count(const struct op *op)
{
	if (op->kind == WAKE_OP)
		return op->count < op->second_count ? op->count : op->second_count;
	return op->kind == WAKE ? op->count : 1;
}

static void wait_at(struct world *world, int sleeper, struct word word)
{
	world_step(world, &(struct op){ WAIT, { word }, .bitset = ~0U, .sleeper = sleeper });
}

static int wake_at(struct world *world, struct word word, int count)
{
	return world_step(world, &(struct op){ WAKE, { word }, .count = count, .bitset = ~0U });
}

static int move_all(struct world *world, struct word from, struct word to)
{
	return world_step(world, &(struct op){ REQUEUE, { from, to }, .second_count = INT_MAX });
}

static const struct word plain = { .place = ANONYMOUS };

static bool covers_zero_count(const struct op *op, const struct world *world)
{
	return lowest_count(op) == 0;
}

static int show_zero_count(struct world *world)
{
	wait_at(world, 0, plain);
	return wake_at(world, plain, 0);
}

static bool covers_negative_count(const struct op *op, const struct world *world)
{
	return lowest_count(op) < 0;
}

static int show_negative_count(struct world *world)
{
	wait_at(world, 0, plain);
	return wake_at(world, plain, -1);
}

static bool covers_unknown_code(const struct op *op, const struct world *world)
{
	return op->kind == WAKE_OP && op->operation.op > TUTEX_OP_XOR;
}

static int show_unknown_code(struct world *world)
{
	return world_step(world, &(struct op){ WAKE_OP, .operation.op = TUTEX_OP_XOR + 1 });
}

/* Two of a sleeper's words must not be, or become, one; nor may one call wake both. */
static bool covers_counted_once(const struct op *op, const struct world *world)
{
	unsigned int cells = 0;

	for (unsigned int i = 0; i < words_in(op); i++)
		cells |= cell_bit(&op->words[i]);
	if (op->kind == WAIT_ANY)
		return (unsigned int)__builtin_popcount(cells) < words_in(op);

	for (int i = 0; i < SLEEPERS; i++)
		if (world->seen.sleepers[i] == ASLEEP && __builtin_popcount(reach[i] & cells) > 1)
			return true;
	return false;
}

static int show_counted_once(struct world *world)
{
	world_step(world, &(struct op){ WAIT_ANY, { plain, plain }, .n = 2 });
	return wake_at(world, plain, INT_MAX);
}

static bool covers_timed_restart(const struct op *op, const struct world *world)
{
	const struct op *wait = &world->sleepers[op->sleeper].op;

	return op->kind == SIGNAL && op->restart && world->seen.sleepers[op->sleeper] == ASLEEP &&
	       wait->kind == WAIT_ANY && wait->deadline != NEVER;
}

static int show_timed_restart(struct world *world)
{
	world_step(world, &(struct op){ WAIT_ANY, { plain }, .n = 1, .deadline = DISTANT });
	world_step(world, &(struct op){ SIGNAL, .restart = true });
	return world->seen.sleepers[0];
}

static bool covers_past_end(const struct op *op, const struct world *world)
{
	return op->kind != WAIT && shares(op, PAST_END_OF_FILE);
}

static int show_past_end(struct world *world)
{
	return wake_at(world, (struct word){ PAST_END_OF_FILE, .shared = true }, 1);
}

static bool covers_read_only_copy(const struct op *op, const struct world *world)
{
	return shares(op, READ_ONLY_COPY);
}

static int show_read_only_copy(struct world *world)
{
	return wake_at(world, (struct word){ READ_ONLY_COPY, .shared = true }, 1);
}

/* Wake one of sleepers 0 and 1, and return which it was. */
static int first_woken(struct world *world, struct word word)
{
	must(wake_at(world, word, 1) == 1);
	return world->seen.sleepers[0] == ASLEEP;
}

static int show_arrival_order(struct world *world)
{
	int first;

	world_raise_priority(world, 1, true);
	wait_at(world, 0, plain);
	wait_at(world, 1, plain);
	first = first_woken(world, plain);
	world_raise_priority(world, 1, false);
	return first;
}

const struct difference differences[] = {
	{ "zero-count", covers_zero_count, show_zero_count, 0, 1 },
	{ "negative-count", covers_negative_count, show_negative_count, -EINVAL, 1 },
	{ "unknown-code", covers_unknown_code, show_unknown_code, -EINVAL, -ENOSYS },
	{ "counted-once", covers_counted_once, show_counted_once, 1, 2 },
	{ "timed-restart", covers_timed_restart, show_timed_restart, -EINTR, ASLEEP },
	{ "past-end", covers_past_end, show_past_end, 0, -EFAULT },
	{ "read-only-copy", covers_read_only_copy, show_read_only_copy, 0, -EFAULT },
	{ "arrival-order", NULL, show_arrival_order, 0, 1 },
	{ "moved-last", NULL, NULL, 0, 0 }, /* see avoid_shared_buckets() */
};

const size_t difference_count = ARRAY_SIZE(differences);

static void extend_reach(const struct op *op)
{
	if (op->kind == WAIT || op->kind == WAIT_ANY) {
		reach[op->sleeper] = 0;
		for (unsigned int i = 0; words_in(op) > 1 && i < words_in(op); i++)
			reach[op->sleeper] |= cell_bit(&op->words[i]);
	} else if (op->kind == REQUEUE || op->kind == CMP_REQUEUE) {
		for (int i = 0; i < SLEEPERS; i++)
			if (reach[i] & cell_bit(&op->words[0]))
				reach[i] |= cell_bit(&op->words[1]);
	}
}

bool admit(const struct op *op, const struct world *world)
{
	for (size_t i = 0; i < difference_count; i++)
		if (differences[i].covers && differences[i].covers(op, world))
			return false;
	extend_reach(op);
	return true;
}

/* Does an older waiter, moved from @from, get ahead of one that is on @to already? */
static bool jumps_queue(struct world *world, struct word from, struct word to)
{
	const struct word entrance = { ANONYMOUS, .shared = from.shared };
	bool jumped;

	if (wake_at(world, from, 1) < 0 || wake_at(world, to, 1) < 0)
		return false;
	if (from.shared && cell_of(from.place) == cell_of(to.place))
		return false;

	/* A waiter can be moved even to where it could not begin to wait. */
	wait_at(world, 0, entrance);
	move_all(world, entrance, from);
	wait_at(world, 1, entrance);
	move_all(world, entrance, to);
	move_all(world, from, to);

	jumped = first_woken(world, to) == 0;
	must(wake_at(world, to, 1) == 1);
	return jumped;
}

static bool has_shared_bucket(struct world *world, bool shared)
{
	struct word from = { .shared = shared }, to = from;

	for (from.place = 1; from.place < PLACES; from.place++)
		for (to.place = 0; to.place < from.place; to.place++)
			if (jumps_queue(world, from, to))
				return true;
	return false;
}

/*
 * futex(2) puts a moved waiter last, unless the two words happen to share a
 * bucket of its hash table. So shift the words until no two of them do.
 */
void avoid_shared_buckets(struct world *futex_world)
{
	/* New kernels give a process a table of its own, too small for that. 0 is the global one. */
	must(!prctl(PR_FUTEX_HASH, PR_FUTEX_HASH_SET_SLOTS, 0, 0, 0) || errno == EINVAL);

	while (has_shared_bucket(futex_world, false) || has_shared_bucket(futex_world, true)) {
		futex_world->shift += 2 * sizeof(uint32_t);
		must(futex_world->shift < 1024);
	}
}
