// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The module against futex(2): results, memory and who woke must agree after every operation.
 * With --takeover, it is futex(2) under the takeover against futex(2) without it.
 */
#include <argp.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "../support/takeover.h"
#include "differential.h"
#include "kselftest.h"

#define HISTORY 24

static uint64_t seed = 1, count = 20000;
static bool test_takeover;

static struct world module = { .call = call_module }, futex = { .call = call_futex };

static const char *const kind_names[KINDS] = {
	"wait", "wait-any", "wake", "requeue", "cmp-requeue", "wake-op", "store", "evict", "signal",
};

static const char *describe(int result)
{
	static char number[16];

	switch (result) {
	case IDLE:
		return "idle";
	case ASLEEP:
		return "asleep";
	case TIMED_OUT_EARLY:
		return "early";
	default:
		snprintf(number, sizeof(number), "%d", result);
		return result < 0 ? strerrorname_np(-result) : number;
	}
}

static void print_op(uint64_t index, const struct op *op)
{
	printf("# %" PRIu64 ": %s", index, kind_names[op->kind]);
	for (unsigned int i = 0; i < op->n && i < OP_WORDS; i++)
		printf(" [place %d+%u %s %#x]", op->words[i].place, op->words[i].misalignment,
		       op->words[i].shared ? "shared" : "private", op->words[i].value);
	printf(" counts %d %d bitset %#x op %u %d cmp %u %d", op->count, op->second_count,
	       op->bitset, op->operation.op, op->operation.operand, op->operation.cmp,
	       op->operation.comparand);
	printf(" deadline %d realtime %d sleeper %d restart %d\n", op->deadline, op->realtime,
	       op->sleeper, op->restart);
}

static void print_outcome(const char *name, const struct outcome *seen)
{
	printf("# %s: result %s; sleepers", name, describe(seen->result));
	for (int i = 0; i < SLEEPERS; i++)
		printf(" %s", describe(seen->sleepers[i]));
	printf("; memory");
	for (int i = 0; i < CELLS; i++)
		printf(" %#x", seen->memory[i]);
	printf("\n");
}

/* Agreement means little unless the sequence made all of these happen. */
static struct event {
	enum kind kind;
	int result; /* 1 stands for any number above 0 */
	uint64_t times;
} events[] = {
	{ WAIT, 0, 0 },	     { WAIT, -EAGAIN, 0 },    { WAIT, -ETIMEDOUT, 0 },
	{ WAIT, -EINTR, 0 }, { WAIT, -EFAULT, 0 },    { WAIT, -EINVAL, 0 },
	{ WAIT_ANY, 1, 0 },  { WAIT_ANY, -EINTR, 0 }, { WAKE, 1, 0 },
	{ REQUEUE, 1, 0 },   { CMP_REQUEUE, 1, 0 },   { CMP_REQUEUE, -EAGAIN, 0 },
	{ WAKE_OP, 1, 0 },   { WAKE_OP, -EFAULT, 0 },
};

#define ENOUGH_FOR_ALL_EVENTS 10000

static void note(enum kind kind, int result)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].kind == kind && events[i].result == (result > 0 ? 1 : result))
			events[i].times++;
}

static void note_events(const struct op *op)
{
	if (op->kind != WAIT && op->kind != WAIT_ANY)
		note(op->kind, module.seen.result);
	for (int i = 0; i < SLEEPERS; i++)
		note(module.sleepers[i].op.kind, module.seen.sleepers[i]);
}

static bool all_events_happened(void)
{
	bool all = true;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		ksft_print_msg("%s returned %s: %" PRIu64 " times\n", kind_names[events[i].kind],
			       events[i].result > 0 ? "over 0" : describe(events[i].result),
			       events[i].times);
		all = all && events[i].times;
	}
	return all;
}

/* The takeover is for the whole guest, so Linux's own outcomes are recorded beforehand. */
static struct outcome *recorded;

static bool sequences_agree(void)
{
	struct generator generator = { .random = seed };
	struct op history[HISTORY];

	for (uint64_t done = 0; done < count; done++) {
		struct op *op = &history[done % HISTORY];

		do {
			*op = generate(&generator, &module.seen);
		} while (!recorded && !admit(op, &module));

		world_step(&module, op);
		if (recorded)
			futex.seen = recorded[done];
		else
			world_step(&futex, op);
		note_events(op);
		if (!memcmp(&module.seen, &futex.seen, sizeof(module.seen)))
			continue;

		for (uint64_t i = done < HISTORY ? 0 : done - HISTORY + 1; i <= done; i++)
			print_op(i, &history[i % HISTORY]);
		print_outcome("module", &module.seen);
		print_outcome("futex ", &futex.seen);
		return false;
	}
	return all_events_happened() || count < ENOUGH_FOR_ALL_EVENTS;
}

static bool shows(const struct difference *difference, struct world *world, int expected)
{
	int result = difference->show(world);

	world_reset(world);
	if (result != expected)
		ksft_print_msg("%s gave %s\n", world == &module ? "the module" : "futex(2)",
			       describe(result));
	return result == expected;
}

static bool differences_are_real(void)
{
	for (size_t i = 0; i < difference_count; i++) {
		const struct difference *difference = &differences[i];

		if (difference->show && !(shows(difference, &module, difference->module) &&
					  shows(difference, &futex, difference->futex))) {
			ksft_print_msg("that is not the difference %s\n", difference->name);
			return false;
		}
	}
	return true;
}

static void report_agreement(bool agreed)
{
	ksft_test_result(agreed, "%" PRIu64 " operations of seed %" PRIu64 " agree\n", count, seed);
}

static void compare_ioctls(void)
{
	ksft_set_plan(3);
	take_one_cpu();
	world_start(&module);
	world_start(&futex);
	avoid_shared_buckets(&futex);
	ksft_test_result(differences_are_real(), "the intended differences are as listed\n");
	report_agreement(sequences_agree());
	world_reset(&module);
}

/* The takeover must keep Linux's order by priority too. */
static void vary_priorities(struct world *world)
{
	for (int i = 0; i < SLEEPERS; i++)
		world_raise_priority(world, i, i % 3 == 0);
}

static long record_linux(void *unused)
{
	struct generator generator = { .random = seed };

	take_one_cpu();
	world_start(&futex);
	avoid_shared_buckets(&futex);
	vary_priorities(&futex);
	futex.seen = (struct outcome){};
	for (uint64_t done = 0; done < count; done++) {
		struct op op = generate(&generator, &futex.seen);

		world_step(&futex, &op);
		recorded[done] = futex.seen;
	}
	return 0;
}

static long replay_under_takeover(void *unused)
{
	uint64_t woken = module_stat(TUTEX_STAT_WOKEN);

	module.call = call_futex;
	take_one_cpu();
	world_start(&module);
	vary_priorities(&module);

	/* Each wait begins with a wake of its sleeper. */
	return !sequences_agree() || module_stat(TUTEX_STAT_WOKEN) - woken < count / 10;
}

static void compare_takeover(void)
{
	recorded = shared_memory((count + 1) * sizeof(*recorded));
	must(child_finish(child_start(record_linux, NULL)) == 0);
	if (!takeover_load("enabled=1"))
		ksft_exit_skip("the takeover does not support this kernel\n");

	ksft_set_plan(2);
	report_agreement(child_finish(child_start(replay_under_takeover, NULL)) == 0);
	takeover_unload();
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	if (key == 't')
		test_takeover = true;
	else if (key != 's' && key != 'n')
		return ARGP_ERR_UNKNOWN;
	else if (!parse_number(text, key == 's' ? &seed : &count))
		argp_error(state, "'%s' is not a whole number", text);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "seed", 's', "N", .doc = "Which sequence (default 1)" },
		{ "count", 'n', "N", .doc = "How many operations (default 20000)" },
		{ "takeover", 't', .doc = "Test futex(2) under the takeover, and not the ioctls" },
		{}
	};

	argp_parse(&(struct argp){ options, .parser = parse_option }, argc, argv, 0, NULL, NULL);
	ksft_print_header();
	if (test_takeover)
		compare_takeover();
	else
		compare_ioctls();
	ksft_test_result(module_stat(TUTEX_STAT_WAITERS) == 0, "the table is left empty\n");
	ksft_finished();
}
