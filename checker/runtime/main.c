// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The explorer's main loop. Small searches come first, so the first fault found is simple. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tutex/calls.h>
#include <unistd.h>

#include "runtime.h"

/* The budget of each search. It counts work, not seconds, so the verdict is reproducible. */
#define SEARCH_WORK (4000000 * STEP_WORK)

/* The first two must be explored in full for a pass. */
#define ESSENTIAL_SEARCHES 2

static const struct bounds plan[] = {
	/* threads, rounds, preemptions, spurious events, stale reads */
	{ 1, 3, 0, 1, 0 }, { 2, 1, 2, 0, 0 }, { 2, 1, 5, 2, 2 },
	{ 3, 1, 3, 0, 0 }, { 2, 2, 3, 1, 1 }, { 3, 1, 2, 1, 1 },
	{ 2, 4, 2, 1, 0 }, { 3, 2, 2, 0, 0 }, { 4, 1, 2, 0, 0 },
};

struct report *report;

void give_up(const char *problem)
{
	if (report)
		snprintf(report->problem, sizeof(report->problem), "%s", problem);
	_exit(1);
}

static bool found_serious_fault(void)
{
	return report->found.fault >= FAULT_TWO_HOLDERS;
}

/* Iterative deepening: allow one more preemption at a time. */
static void deepen(const struct bounds *bounds, uint64_t work_limit)
{
	struct search_result *result = &report->searched[report->searches];
	struct schedule kind = { .bounds = *bounds };

	kind.bounds.preemptions = 0;
	while (kind.bounds.preemptions <= bounds->preemptions) {
		/* After a minor fault, look for a serious one, which is easier to understand. */
		kind.ignore_minor = report->found.fault != FAULT_NONE;
		if (!search(&kind, work_limit, &result->states)) {
			if (!run.fault || found_serious_fault() || report->request.only)
				return;
			continue;
		}
		report->searches += !kind.bounds.preemptions;
		result->bounds = kind.bounds;
		kind.bounds.preemptions++;
	}
}

static void explore(void)
{
	const struct request *request = &report->request;

	stall_owner();
	for (size_t i = 0; i < ARRAY_SIZE(plan) && !found_serious_fault(); i++) {
		bool essential = i < ESSENTIAL_SEARCHES && !report->found.fault;

		if (plan[i].threads <= request->threads_max)
			deepen(&plan[i], essential ? UINT64_MAX : work + SEARCH_WORK);
	}
	if (!report->found.fault)
		run_scenarios();
	if (!report->found.fault && request->extra.threads)
		deepen(&request->extra, UINT64_MAX);
}

EXPORT int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDWR) : -1;
	struct request *request;

	report = mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (report == MAP_FAILED)
		return 1;

	request = &report->request;
	if (request->threads_max > __check_subject.threads_max)
		request->threads_max = __check_subject.threads_max;
	if (request->extra.threads > request->threads_max)
		request->extra.threads = request->threads_max;

	if (request->replay && request->schedule.bounds.threads > request->threads_max)
		give_up("that schedule has more threads than this file allows");

	if (tutex_init())
		give_up("the library found no backend");
	threads_set_up();
	if (request->replay)
		trace_schedule(&request->schedule);
	else if (request->only)
		deepen(&request->extra, UINT64_MAX);
	else
		explore();
	report->finished = true;
	_exit(0);
}
