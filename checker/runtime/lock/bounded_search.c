// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The search of a lock. A switch away from a thread that could continue is a preemption, and their
 * number is bounded. An execution ends early if it reaches a state that was already visited.
 */
#include "../runtime.h"

#define SHORTENING_WORK (1500000 * STEP_WORK)

static struct table visited;
static unsigned int cost_to_beat; /* if not 0, we are looking for a shorter counterexample */

/* How hard this execution would be to read as a counterexample. */
static unsigned int cost(void)
{
	return 1 + run.length + 2 * (run.bounds.preemptions - run.left.preemptions) +
	       8 * (run.bounds.spurious - run.left.spurious) +
	       8 * (run.bounds.stale_reads - run.left.stale_reads);
}

static uint64_t thread_hash(const struct thread *thread)
{
	uint64_t hash = thread->status;

	if (thread->status == FINISHED)
		return hash;

	hash |= thread->phase << 2 | thread->role << 4 | thread->idle_turns << 6 |
		thread->loop.length << 12 | thread->clock_reads << 20 |
		(uint64_t)thread->round << 40;
	return mix(mix(hash, thread->history), sleep_hash(thread));
}

static uint64_t state_hash(void)
{
	uint64_t hash = mix(run.now,
			    (run.last_owner + 1) << 2 | run.had_readers << 1 | run.lock_freed);

	for_each_thread(thread)
		hash = mix(hash, thread_hash(thread));
	hash = mix(hash, shadow_hash());
	hash = mix(hash, order_hash());
	hash = mix(hash, heap_hash());
	return mix(hash, run.left.spurious << 16 | run.left.stale_reads);
}

/* End this execution if this state has been explored already. */
static void visit(bool preempting)
{
	uint64_t state = mix(state_hash(), preempting ? self->id : NO_THREAD);
	uint32_t budget = run.left.preemptions;

	if (cost_to_beat) {
		if (cost() >= cost_to_beat)
			end_execution();
		state = mix(state, budget);
		budget = ~cost();
	}
	if (!table_set_max(&visited, state, budget))
		end_execution();
}

struct thread *bounded_pick(unsigned int ready, bool preempting)
{
	unsigned int next;

	preempting = preempting && (ready & BIT(self->id));
	if (preempting && !run.left.preemptions)
		ready = BIT(self->id);
	if ((ready & (ready - 1)) && search_at_frontier())
		visit(preempting);

	next = choose(ready, ready & BIT(self->id) ? self->id : (unsigned int)__builtin_ctz(ready));
	run.left.preemptions -= preempting && next != self->id;
	return &threads[next];
}

static void start_over(void)
{
	table_clear(&visited);
	search_start();
}

static void keep_as_best(struct schedule *best)
{
	if (!search_save(best))
		give_up("a fault was found, but its schedule is too long to print");
	cost_to_beat = cost();
}

/* The last execution failed. Trace the shortest one that has the same fault. */
static void trace_shortest(const struct schedule *kind)
{
	uint64_t work_limit = work + SHORTENING_WORK;
	struct schedule best = *kind;
	enum fault fault = run.fault;

	keep_as_best(&best);
	start_over();
	do {
		search_execute(kind, UINT64_MAX);
		if (run.fault == fault && cost() < cost_to_beat)
			keep_as_best(&best);
	} while (search_backtrack() && work < work_limit);
	cost_to_beat = 0;
	trace_schedule(&best);
}

/* True if all of @kind's bounds were explored. False after a fault, or at @work_limit. */
bool bounded_search(const struct schedule *kind, uint64_t work_limit, uint64_t *states)
{
	size_t plain_words;

	/* If new non-atomic words were found, the hash may have merged distinct states: repeat. */
	do {
		plain_words = order_plain_words();
		start_over();
		do {
			search_execute(kind, UINT64_MAX);
			if (run.fault) {
				trace_shortest(kind);
				return false;
			}
			if (work > work_limit)
				return false;
		} while (search_backtrack());
	} while (plain_words != order_plain_words());

	*states = visited.count;
	return true;
}
