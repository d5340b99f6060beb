// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* malloc() for the code under test. Each thread has its own arena, and no memory is reused. */
#include <stdlib.h>
#include <sys/mman.h>

#include "../../userlib/backend/process.h"
#include "runtime.h"

#define ARENA_SIZE (1 << 20)
#define HEAP_BLOCKS 2048
#define POISON 0xa5

static char arenas[THREADS_MAX][ARENA_SIZE] __attribute__((aligned(4096)));
static struct region mapping; /* the library's own table */

static struct block {
	struct region region;
	bool freed;
	int event;
} blocks[HEAP_BLOCKS];

static unsigned int count;

void heap_reset(void)
{
	count = 0;
}

static bool in_heap(const void *address)
{
	return overlap(address, 1, arenas, sizeof(arenas));
}

static struct block *block_at(const void *address)
{
	for (struct block *block = blocks + count; block-- > blocks;)
		if (within(&block->region, address))
			return block;
	return NULL;
}

/* What the library notes of the process, such as its count of CPUs, never changes here. */
bool is_setting(const void *address)
{
	return mapping.size &&
	       (uintptr_t)address - mapping.start < offsetof(struct tutex_process, roots);
}

void heap_check(const void *address)
{
	const struct block *block;

	if (!in_heap(address))
		return;

	block = block_at(address);
	if (!block)
		crash("reaches outside the memory that malloc() gave it");
	if (block->freed)
		fail(FAULT_USE_AFTER_FREE, block->event);
}

uint64_t heap_hash(void)
{
	uint64_t hash = 0;

	for (const struct block *block = blocks; block < blocks + count; block++)
		hash += mix(block->region.start, block->region.size << 1 | block->freed);
	return hash;
}

void heap_describe(struct region regions[BLOCKS_MAX])
{
	unsigned int i;

	for (i = 0; i < count && i < BLOCKS_MAX - 1; i++)
		regions[i] = blocks[i].region;
	regions[i] = mapping;
}

static void *allocate(size_t size, size_t alignment, int filler)
{
	size_t start = (self->heap_used + alignment - 1) / alignment * alignment;
	char *memory;

	if (size > ARENA_SIZE || start > ARENA_SIZE - size || count == HEAP_BLOCKS)
		give_up("it allocates more than 1 MiB in one thread, or more than 2048 blocks");

	memory = arenas[self->id] + start;
	self->heap_used = start + size + 16;
	blocks[count++] = (struct block){ .region = { (uintptr_t)memory, size ?: 1 } };
	observe(start);
	return memset(memory, filler, size);
}

EXPORT void *__wrap_malloc(size_t size)
{
	return self ? allocate(size, 16, POISON) : malloc(size);
}

EXPORT void *__wrap_calloc(size_t number, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(number, size, &total))
		return NULL;
	return self ? allocate(total, 16, 0) : calloc(number, size);
}

EXPORT void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
	return self ? allocate(size, alignment ?: 1, POISON) : aligned_alloc(alignment, size);
}

EXPORT int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
	__tsan_write_range(memory, sizeof(*memory));
	*memory = __wrap_aligned_alloc(alignment, size);
	return 0;
}

EXPORT void __wrap_free(void *memory)
{
	struct block *block;

	if (!self || !memory)
		return;

	step(CALLER, NULL, 0);
	block = block_at(memory);
	if (!block || block->region.start != (uintptr_t)memory)
		crash("frees memory that did not come from malloc()");
	if (block->freed)
		crash("frees the same memory twice");
	block->freed = true;
	block->event = event_number(trace(EVENT_FREE, memory, 0, 0));
	loops_note_write(memory, block->region.size);
}

void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);

/* Only the library calls this. The mapping is recorded so that its contents can be named. */
EXPORT void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd,
			 off_t offset)
{
	void *memory = __real_mmap(address, size, protection, flags, fd, offset);

	if (self)
		mapping = (struct region){ (uintptr_t)memory, size };
	return memory;
}
