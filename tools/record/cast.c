// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>

#include "../lib/symtab.h"
#include "cast.h"

struct cast cast;

static void *images, *processes, *threads, *fibers, *locks, *keys;

void cast_mark(struct mark mark)
{
	mark.ns = cast.now_ns;
	ARRAY_PUSH(&cast.marks, mark);
}

/* Processes */

struct image *cast_image(uint64_t id)
{
	return store_get(&images, (struct name){ .offset = id }, sizeof(struct image));
}

void cast_add_file(struct image *image, char *path, uint64_t bias)
{
	for (size_t i = 0; i < image->files.count; i++) {
		if (image->files.at[i].bias == bias && !strcmp(image->files.at[i].path, path)) {
			free(path);
			return;
		}
	}
	if (!image->files.count)
		ARRAY_PUSH(&cast.images, image);
	ARRAY_PUSH(&image->files, (struct loaded_file){ path, bias });
}

/* A process with two copies of the library has two images of one program. */
static bool same_program(const struct image *a, const struct image *b)
{
	return a && b && a->files.count && b->files.count &&
	       a->files.at[0].bias == b->files.at[0].bias &&
	       !strcmp(a->files.at[0].path, b->files.at[0].path);
}

/* Lanes */

void cast_place_thread(struct lane *thread, pid_t pid, struct image *image)
{
	struct process *process = store_get(&processes, (struct name){ .space = pid },
					    sizeof(*process));

	if (image && image != process->image && !same_program(image, process->image)) {
		process->image = image;
		process->execs++;
	}
	process->pid = pid;
	thread->process = process;
}

struct lane *cast_thread(uint32_t tid)
{
	struct lane *thread = store_get(&threads, (struct name){ .offset = tid }, sizeof(*thread));

	if (!thread->process) {
		thread->tid = tid;
		cast_place_thread(thread, (pid_t)tid, NULL);
	}
	return thread;
}

/* A fiber's memory is used again for the next, so an address only leads to the present one. */
struct fiber_slot {
	struct name name;
	struct lane *lane;
};

static struct fiber_slot *fiber_slot(const struct process *process, uint64_t address)
{
	return store_get(&fibers, (struct name){ process->pid, address, process->execs },
			 sizeof(struct fiber_slot));
}

struct lane *cast_fiber(struct process *process, uint64_t address)
{
	static uint32_t next_tid = FIRST_FIBER_TID;
	struct fiber_slot *slot = fiber_slot(process, address);

	if (!slot->lane) {
		slot->lane = need_memory(calloc(1, sizeof(*slot->lane)));
		slot->lane->process = process;
		slot->lane->tid = next_tid++;
	}
	return slot->lane;
}

void cast_retire_fiber(struct process *process, uint64_t address)
{
	fiber_slot(process, address)->lane = NULL;
}

/* Locks and keys */

/* One lock is reported under two kinds: by its two sides, or by the futex lock in a hybrid. */
static enum tutex_kind family_of(enum tutex_kind kind)
{
	if (kind == TUTEX_KIND_HYBRID)
		return TUTEX_KIND_FUTEX;
	return kind == TUTEX_KIND_WRLOCK ? TUTEX_KIND_RDLOCK : kind;
}

static struct name lock_name(const struct process *process, uint64_t address, enum tutex_kind kind)
{
	return (struct name){ process->pid, address,
			      (uint64_t)process->execs << 8 | family_of(kind) };
}

struct lock *cast_known_lock(struct process *process, uint64_t address, enum tutex_kind kind)
{
	return store_find(&locks, lock_name(process, address, kind));
}

struct lock *cast_lock(struct process *process, uint64_t address, enum tutex_kind kind)
{
	struct lock *lock = store_get(&locks, lock_name(process, address, kind), sizeof(*lock));

	if (!lock->process) {
		lock->index = cast.locks.count;
		lock->process = process;
		lock->address = address;
		lock->kind = family_of(kind);
		ARRAY_PUSH(&cast.locks, lock);
		if (process->image)
			ARRAY_PUSH(&process->image->locks, lock);
	}
	if (kind == TUTEX_KIND_HYBRID)
		lock->kind = kind;
	return lock;
}

struct key *cast_key(enum table table, uint64_t space, uint64_t offset)
{
	return store_get(&keys, (struct name){ space, offset, table }, sizeof(struct key));
}

static void name_locks_of(const struct image *image)
{
	struct symtab *symtab = symtab_new();

	for (size_t i = 0; i < image->files.count; i++)
		symtab_add(symtab, image->files.at[i].path, image->files.at[i].bias);
	for (size_t i = 0; i < image->locks.count; i++)
		image->locks.at[i]->symbol = symtab_name(symtab, image->locks.at[i]->address);
	symtab_free(symtab);
}

void cast_name_locks(void)
{
	for (size_t i = 0; i < cast.images.count; i++) {
		if (cast.images.at[i]->locks.count)
			name_locks_of(cast.images.at[i]);
	}
}
