// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The shared memory that an execution has written: to tell states apart, and to undo it all. */
#include "runtime.h"

#define CELLS_MAX 4096

static struct cell {
	char *address;
	uint32_t size;
	bool on_stack;
	uint64_t original;
} cells[CELLS_MAX];

static unsigned int count;

/* Call before writing up to 8 bytes. */
void cells_note(void *address, size_t size)
{
	struct cell cell = { .address = address, .size = size };

	for (unsigned int i = 0; i < count; i++)
		if (cells[i].address == address && cells[i].size == size)
			return;
	if (count == CELLS_MAX)
		give_up("it writes to more than 4096 words");

	for_each_thread(thread)
		cell.on_stack |= within(&stacks[thread->id], address);
	cell.original = peek(address, size);
	cells[count++] = cell;
}

void cells_forget(const char *start, const char *end)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < count; i++)
		if (cells[i].address < start || cells[i].address >= end)
			cells[kept++] = cells[i];
	count = kept;
}

/* Last first, since cells may overlap. One that is unchanged may be read-only. */
void cells_restore(void)
{
	while (count) {
		const struct cell *cell = &cells[--count];

		if (peek(cell->address, cell->size) != cell->original)
			poke(cell->address, cell->size, cell->original);
	}
}

static bool overlaps_earlier(const struct cell *cell)
{
	for (const struct cell *earlier = cells; earlier < cell; earlier++)
		if (overlap(earlier->address, earlier->size, cell->address, cell->size))
			return true;
	return false;
}

uint64_t cells_hash(void)
{
	uint64_t hash = 0;

	for (const struct cell *cell = cells; cell < cells + count; cell++) {
		uint64_t value = peek(cell->address, cell->size);

		/* Memory that is as it was at the start is as good as never written. */
		if (value != cell->original || cell->on_stack || overlaps_earlier(cell))
			hash += mix((uintptr_t)cell->address << 4 | cell->size, value);
	}
	return hash;
}
