// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A depth-first search of the choices. Each execution replays the previous one up to the last
 * choice that has an untried option. It ends early if it reaches a state that was already visited.
 */
#include "runtime.h"

#define CHOICES_MAX 65536
#define SHORTENING_WORK (1500000 * STEP_WORK)

static struct choice {
	uint8_t taken, usual;
	uint16_t untried;
} path[CHOICES_MAX];

static unsigned int path_length, position;
static struct table visited;
static const struct schedule *followed; /* if set, there is no search */
static unsigned int deviations_done;
static unsigned int cost_to_beat; /* if not 0, we are looking for a shorter counterexample */

static unsigned int follow_choice(unsigned int options, unsigned int usual)
{
	const struct deviation *next = &followed->deviations[deviations_done];
	unsigned int choice = position++;

	if (deviations_done == followed->length || next->choice != choice)
		return usual;
	if (next->option >= 16 || !(options & BIT(next->option)))
		give_up("that schedule does not fit this file, compiler and options");
	deviations_done++;
	return next->option;
}

/* One of the set @options, which includes @usual. */
unsigned int choose(unsigned int options, unsigned int usual)
{
	if (run.scenario || run.fair)
		return usual;
	if (followed)
		return follow_choice(options, usual);

	if (position == path_length) {
		if (path_length == CHOICES_MAX)
			give_up("one execution is too long: ask for fewer rounds");
		path[path_length++] = (struct choice){ usual, usual, options & ~BIT(usual) };
	}
	return path[position++].taken;
}

/* Returns 0 for no spurious event, or one of @options. */
unsigned int choose_spurious(unsigned int options)
{
	unsigned int option = choose(run.left.spurious ? options | 1 : 1, 0);

	run.left.spurious -= !!option;
	observe(option);
	return option;
}

/* Has this execution finished replaying the previous one? */
bool search_at_frontier(void)
{
	return !followed && position == path_length;
}

/* How hard this execution would be to read as a counterexample. */
static unsigned int cost(void)
{
	return 1 + run.length + 2 * (run.bounds.preemptions - run.left.preemptions) +
	       8 * (run.bounds.spurious - run.left.spurious) +
	       8 * (run.bounds.stale_reads - run.left.stale_reads);
}

/* End this execution if this state has been explored already. */
void search_visit(bool preempting)
{
	uint32_t budget = run.left.preemptions;
	uint64_t state;

	if (!search_at_frontier())
		return;

	state = mix(threads_hash(), undo_log_hash());
	state = mix(state, order_hash());
	state = mix(state, heap_hash());
	state = mix(state, preempting ? self->id : THREADS_MAX);
	state = mix(state, run.left.spurious << 16 | run.left.stale_reads);
	if (cost_to_beat) {
		if (cost() >= cost_to_beat)
			end_execution();
		state = mix(state, budget);
		budget = ~cost();
	}
	if (!table_set_max(&visited, state, budget))
		end_execution();
}

static bool backtrack(void)
{
	for (path_length = position; path_length; path_length--) {
		struct choice *last = &path[path_length - 1];

		if (last->untried) {
			last->taken = __builtin_ctz(last->untried);
			last->untried &= last->untried - 1;
			return true;
		}
	}
	return false;
}

static void save_path(struct schedule *schedule)
{
	schedule->length = 0;
	for (unsigned int i = 0; i < position; i++) {
		if (path[i].taken == path[i].usual)
			continue;
		if (schedule->length == DEVIATIONS_MAX)
			give_up("a fault was found, but its schedule is too long to print");
		schedule->deviations[schedule->length++] = (struct deviation){ i, path[i].taken };
	}
}

static void start_over(void)
{
	table_clear(&visited);
	path_length = 0;
}

static void execute_path(const struct schedule *kind)
{
	position = 0;
	execute(kind);
}

/* The last execution failed. Trace the shortest one that has the same fault. */
static void trace_shortest(const struct schedule *kind)
{
	uint64_t work_limit = work + SHORTENING_WORK;
	struct schedule best = *kind;
	enum fault fault = run.fault;

	save_path(&best);
	cost_to_beat = cost();
	start_over();

	do {
		execute_path(kind);
		if (run.fault == fault && cost() < cost_to_beat) {
			save_path(&best);
			cost_to_beat = cost();
		}
	} while (backtrack() && work < work_limit);
	cost_to_beat = 0;
	trace_schedule(&best);
}

/* True if all of @kind's bounds were explored. False after a fault, or at @work_limit. */
bool search(const struct schedule *kind, uint64_t work_limit, uint64_t *states)
{
	size_t plain_words;

	/* If new non-atomic words were found, the hash may have merged distinct states: repeat. */
	do {
		plain_words = order_plain_words();
		start_over();
		do {
			execute_path(kind);
			if (run.fault) {
				trace_shortest(kind);
				return false;
			}
			if (work > work_limit)
				return false;
		} while (backtrack());
	} while (plain_words != order_plain_words());

	*states = visited.count;
	return true;
}

void follow(const struct schedule *schedule)
{
	followed = schedule;
	deviations_done = 0;
	execute_path(schedule);
	followed = NULL;
	if (deviations_done < schedule->length)
		give_up("that schedule does not fit this file, compiler and options");
}
