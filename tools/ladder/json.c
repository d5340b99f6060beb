// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The ladder as JSON. docs/ladder.md describes the fields. */
#include <math.h>

#include "ladder.h"

static json_t *faults_to_json(const struct row *row)
{
	return json_pack("{sb,sb,sb,sb}", "loses_updates", loses_updates(row), "burns_cpu",
			 burns_cpu(row), "enters_kernel", enters_kernel(row), "starves",
			 starves(row));
}

static json_t *contended_to_json(const struct contended_result *contended)
{
	return json_pack("{sI,sI,sf,sf}", "updates", (json_int_t)contended->updates, "lost_updates",
			 (json_int_t)contended->lost_updates, "updates_per_second",
			 contended->updates_per_second, "busy_cpus", contended->busy_cpus);
}

static json_t *short_wait_to_json(const struct short_wait_result *wait)
{
	return json_pack("{so,sf}", "kernel_entries",
			 isnan(wait->kernel_entries) ? json_null() :
						       json_real(wait->kernel_entries),
			 "time_ns", wait->time);
}

static json_t *greedy_to_json(const struct greedy_result *greedy)
{
	return json_pack("{si,si,si,sf,sf,sb}", "asks", greedy->asks, "median_overtaken",
			 greedy->median_overtaken, "worst_overtaken", greedy->worst_overtaken,
			 "p95_wait_ns", greedy->p95_wait, "worst_wait_ns", greedy->worst_wait,
			 "starved", greedy->starved);
}

static json_t *row_to_json(const struct ladder *ladder, const struct row *row)
{
	json_t *json = json_pack("{ss,ss}", "name", row->rung->kind->name, "idea", row->rung->idea);

	json_object_set_new(json, "alone", json_pack("{sf}", "time_ns", row->alone));
	json_object_set_new(json, "crowd", contended_to_json(&row->contended));
	json_object_set_new(json, "long_wait", json_pack("{sf}", "cpu_share", row->long_wait_cpu));
	json_object_set_new(json, "short_wait", short_wait_to_json(&row->short_wait));
	json_object_set_new(json, "greedy", greedy_to_json(&row->greedy));
	json_object_set_new(json, "relay",
			    row->ring ? json_pack("{sf}", "time_ns", row->ring) : json_null());
	json_object_set_new(json, "faults", faults_to_json(row));
	json_object_set_new(json, "lesson", json_string(lesson_of(ladder, row)));
	return json;
}

json_t *ladder_to_json(const struct ladder *ladder)
{
	json_t *rungs = json_array();

	for (size_t i = 0; i < ladder->count; i++)
		json_array_append_new(rungs, row_to_json(ladder, &ladder->rows[i]));

	return json_pack("{ss,sb,sb,si,si,so}", "backend", ladder->backend, "emulated",
			 ladder->emulated, "disturbed", was_disturbed(ladder), "cpus", ladder->cpus,
			 "threads", ladder->threads, "rungs", rungs);
}
