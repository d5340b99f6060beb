// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Hand the marks to the recording writer. */
#include <string.h>

#include "entities.h"

static const char *program_of(const struct process *process)
{
	const struct image *image = process->image;

	return image && image->files.count ? basename(image->files.at[0].path) : "process";
}

static struct recording_lane id_of(const struct lane *lane)
{
	return lane ? (struct recording_lane){ lane->process->pid, lane->tid } :
		      (struct recording_lane){ 0 };
}

static void write_names(struct recording *recording, struct lane *lane)
{
	struct recording_lane id = id_of(lane);

	if (!lane || lane->written)
		return;

	if (!lane->process->written)
		recording_name_process(recording, &id, program_of(lane->process));
	recording_name_lane(recording, &id, lane->title ?: "thread", lane->tid >= FIRST_FIBER_TID);
	lane->written = true;
	lane->process->written = true;
}

static void write_mark(struct recording *recording, const struct mark *mark, uint64_t start_ns)
{
	struct recording_lane lane = id_of(mark->lane), other = id_of(mark->other);
	struct recording_event event = {
		.type = mark->type,
		.ns = mark->ns - start_ns,
		.lane = mark->lane ? &lane : NULL,
		.other = mark->other ? &other : NULL,
		.number = mark->number,
		.word = mark->word,
		.has_state = mark->has_state,
		.read = mark->read,
		.ticket = mark->ticket,
		.inferred = mark->inferred,
		.front = mark->front,
		.timed = mark->timed,
		.early = mark->early,
		.site = mark->site,
	};

	if (mark->type == MARK_ENQUEUE || mark->type == MARK_DEQUEUE)
		event.index = mark->key->index;
	else
		event.index = mark->lock ? mark->lock->index : NO_INDEX;
	recording_add(recording, &event);
}

size_t write_recording(FILE *file, const struct run *run)
{
	struct recording recording = recording_begin(file, metadata_of(run));
	const struct mark *marks = entities.marks.at;
	size_t written = 0;

	for (size_t i = 0; i < entities.marks.count; i++) {
		if (marks[i].type != MARK_NONE) {
			write_names(&recording, marks[i].lane);
			write_names(&recording, marks[i].other);
		}
	}
	for (size_t i = 0; i < entities.marks.count; i++) {
		if (marks[i].type != MARK_NONE) {
			write_mark(&recording, &marks[i], run->start_ns);
			written++;
		}
	}
	recording_end(&recording);
	return written;
}
