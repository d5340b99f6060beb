// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/wait.h>

#include "../lib/preload.h"
#include "../lib/child.h"
#include "reader.h"

static struct profile_store *store;

struct profile_store *reader_open(const char *variable)
{
	child_setenv("TUTEX_BACKEND", command_backend());
	preload_observer();
	store = store_create(variable);
	return store;
}

bool reader_never_ran(int status)
{
	return !store->saw_a_lock && WIFEXITED(status) &&
	       (WEXITSTATUS(status) == EXIT_CANNOT_RUN || WEXITSTATUS(status) == EXIT_NOT_FOUND);
}

void reader_print_limits(FILE *out, const char *command)
{
	static const struct {
		unsigned int number;
		const char *text;
	} limits[LIMITS] = {
		[LIMIT_STORE] = { STORE_RECORDS,
				  "records, or 128 MiB of them; new stacks are missing" },
		[LIMIT_LOCKS] = { STORE_RECORDS / 2,
				  "locks and sites; later locks are counted as one" },
		[LIMIT_FRAMES] = { STACK_FRAMES_MAX, "frames; some stacks lack their outer calls" },
		[LIMIT_TASKS] = { TASKS_MAX, "threads and fibers; the others were not observed" },
		[LIMIT_HELD] = { HELD_MAX, "locks held at once; the others were not checked" },
		[LIMIT_GRAPH] = { GRAPH_LOCKS_MAX,
				  "locks, or twice as many orders; the others were not checked" },
	};

	for (int limit = 0; limit < LIMIT_FORK; limit++) {
		if (store->limits & 1U << limit)
			fprintf(out, "Limit reached: %u %s.\n", limits[limit].number,
				limits[limit].text);
	}
	if (store->limits & 1U << LIMIT_FORK)
		fputs("A fork() came as an order was being noted, so that child began with no orders or ranks.\n",
		      out);
	if (store->saw_a_lock)
		return;
	preload_explain_no_locks(out, command);
	fputs("If it holds the libtutex.a of version 0.1.0, relink it.\n", out);
}
