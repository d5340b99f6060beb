// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The mappings behind each place. */
#include <sys/mman.h>
#include <unistd.h>

#include "differential.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)

static uintptr_t map(int protection, int flags, int file, int first_page, int pages)
{
	void *memory = mmap(NULL, pages * getpagesize(), protection,
			    flags | (file < 0 ? MAP_ANONYMOUS : 0), file,
			    first_page * getpagesize());

	must(memory != MAP_FAILED);
	return (uintptr_t)memory;
}

static uintptr_t map_copy(int file, int protection)
{
	uintptr_t copy = map(READ_WRITE, MAP_PRIVATE, file, 0, 1);

	*(volatile char *)copy = 0;
	must(mprotect((void *)copy, getpagesize(), protection) == 0);
	return copy;
}

void memory_map(struct world *world)
{
	int file = memfd_create("words", MFD_CLOEXEC);
	uintptr_t *places = world->places;

	must(file >= 0 && ftruncate(file, 2 * getpagesize()) == 0);

	places[ANONYMOUS] = map(READ_WRITE, MAP_PRIVATE, -1, 0, 1);
	places[ANONYMOUS_NEIGHBOUR] = places[ANONYMOUS] + sizeof(uint32_t);
	places[SHARED_ANONYMOUS] = map(READ_WRITE, MAP_SHARED, -1, 0, 1);
	places[COPY] = map_copy(file, READ_WRITE);

	/* The file's second page, in mappings that begin at different offsets. */
	places[IN_FILE] = map(READ_WRITE, MAP_SHARED, file, 0, 2) + getpagesize();
	places[IN_FILE_NEIGHBOUR] = places[IN_FILE] + sizeof(uint32_t);
	places[ALIAS] = map(READ_WRITE, MAP_SHARED, file, 1, 1);
	places[READ_ONLY_ALIAS] = map(PROT_READ, MAP_SHARED, file, 1, 1);
	places[READ_ONLY_PRIVATE_ALIAS] = map(PROT_READ, MAP_PRIVATE, file, 1, 1);

	places[READ_ONLY_COPY] = map_copy(file, PROT_READ);
	places[READ_ONLY_ANONYMOUS] = map(PROT_READ, MAP_PRIVATE, -1, 0, 1);
	places[NO_ACCESS] = map(PROT_NONE, MAP_SHARED, file, 1, 1);
	places[PAST_END_OF_FILE] = map(READ_WRITE, MAP_SHARED, file, 2, 1);
	places[UNMAPPED] = 0;
	places[KERNEL] = -(uintptr_t)getpagesize();
	close(file);
}

void *memory_address(const struct world *world, const struct word *word)
{
	return (void *)(world->places[word->place] + world->shift + word->misalignment);
}

/* Make the next access fault. Private anonymous memory also returns to zero. */
void memory_evict(const struct world *world, const struct word *word)
{
	uintptr_t page = world->places[word->place] & -(uintptr_t)getpagesize();

	/* A copy would turn back into the file's page. */
	if (word->place < GOOD_PLACES && word->place != COPY)
		must(madvise((void *)page, getpagesize(), MADV_DONTNEED) == 0);
}
