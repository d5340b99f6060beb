// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <error.h>

#include "top.h"

uint64_t longest_wait(const struct key *key)
{
	uint64_t longest = 0;

	for (size_t i = 0; i < key->waiters.count; i++)
		if (key->waiters.at[i].ms > longest)
			longest = key->waiters.at[i].ms;
	return longest;
}

static int by_longest_wait(const void *a, const void *b)
{
	const struct key *x = *(struct key *const *)a, *y = *(struct key *const *)b;
	uint64_t x_ms = longest_wait(x), y_ms = longest_wait(y);

	if (x_ms != y_ms)
		return x_ms > y_ms ? -1 : 1;
	return (x->offset > y->offset) - (x->offset < y->offset);
}

static void take_counters(struct sample *sample)
{
	struct tutex_stats stats;
	int err = tutex_get_stats(&stats);
	uint64_t time = now();

	if (err)
		error(EXIT_FAILURE, -err, "cannot read the module's counters");

	sample->has_rates = sample->time > 0;
	for (int i = 0; i < TUTEX_STAT_COUNT; i++)
		sample->rates[i] = (double)(stats.value[i] - sample->stats.value[i]) * SECOND /
				   (double)(time - sample->time);
	sample->stats = stats;
	sample->time = time;
}

void sample_take(struct sample *sample)
{
	struct snapshot *snapshot = &sample->snapshot;

	snapshot_free(snapshot);
	snapshot_take(snapshot);
	take_counters(sample);
	name_keys(snapshot);
	find_owners(snapshot);
	qsort(snapshot->keys.at, snapshot->keys.count, sizeof(struct key *), by_longest_wait);
}
