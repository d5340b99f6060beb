// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every copy of the library uses the variables of the copy that was loaded first.
 * That copy's symbols may be hidden, so it is found through an ELF note.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "globals.h"

struct copy {
	uint32_t layout;
	bool is_initialized; /* its constructor has run */
	bool is_used_by_others;
	struct tutex_globals *globals;
	struct tutex_thread_state *(*thread_state)(void);
};

static struct tutex_globals own_globals;
__thread struct tutex_thread_state tutex_own_state __attribute__((tls_model("initial-exec")));

struct tutex_globals *tutex_found_globals;
uintptr_t tutex_state_offset;

static struct tutex_thread_state *own_thread_state(void)
{
	return &tutex_own_state;
}

__attribute__((used, visibility("hidden"))) struct copy tutex_this_copy = {
	.layout = TUTEX_GLOBALS_LAYOUT,
	.globals = &own_globals,
	.thread_state = own_thread_state,
};

/* The note holds this header, and then the distance from there to the struct copy. */
static const struct {
	uint32_t name_size, content_size, type;
	char name[8];
} note_header = { 6, 4, 1, "tutex" };

__asm__(".pushsection .note.tutex, \"a\", %note\n"
	".balign 4\n"
	".long 6, 4, 1\n"
	".ascii \"tutex\\0\\0\\0\"\n"
	".long tutex_this_copy - .\n"
	".popsection");

struct search {
	struct copy *copy; /* the one to find, or NULL for the first */
	const char *file;
};

static int search_file(struct dl_phdr_info *file, size_t size, void *argument)
{
	struct search *search = argument;

	for (int i = 0; i < file->dlpi_phnum; i++) {
		typeof(file->dlpi_phdr) segment = &file->dlpi_phdr[i];
		char *note = segment->p_type != PT_NOTE ?
				     NULL :
				     memmem((void *)(file->dlpi_addr + segment->p_vaddr),
					    segment->p_memsz, &note_header, sizeof(note_header));
		struct copy *copy;

		if (!note)
			continue;
		note += sizeof(note_header);
		copy = (struct copy *)(note + *(int32_t *)note);
		if (!search->copy || search->copy == copy) {
			*search = (struct search){ copy, file->dlpi_name };
			return true;
		}
	}
	return false;
}

static struct search find_copy(struct copy *copy)
{
	struct search search = { .copy = copy };

	return dl_iterate_phdr(search_file, &search) ? search :
						       (struct search){ &tutex_this_copy, "" };
}

/* Threads may race here, but all of them store the same values. */
struct tutex_globals *tutex_find_globals(void)
{
	const struct copy *first = find_copy(NULL).copy;

	if (first->layout != TUTEX_GLOBALS_LAYOUT)
		tutex_die(
			"this process has two incompatible versions of libtutex: link all its parts with one");

	__atomic_store_n(&tutex_state_offset,
			 (uintptr_t)first->thread_state() - (uintptr_t)&tutex_own_state,
			 __ATOMIC_RELAXED);
	__atomic_store_n(&tutex_found_globals, first->globals, __ATOMIC_RELEASE);
	return first->globals;
}

__attribute__((noinline)) struct tutex_thread_state *tutex_thread_state(void)
{
	return tutex_thread_state_no_switch();
}

static void keep_loaded(struct copy *copy)
{
	const char *file = find_copy(copy).file;
	typeof(dlopen) *open_file;

	if (!*file) /* the program itself has no name, and is never unloaded */
		return;

	/* Looked up by name, because a static link warns of any mention of dlopen(). */
	open_file = dlsym(RTLD_DEFAULT, "dlopen");
	if (open_file)
		open_file(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void tutex_keep_this_copy_loaded(void)
{
	if (tutex_globals() != &own_globals)
		keep_loaded(&tutex_this_copy);
}

/* dlopen() would run a file's constructors too early, so the later of the two copies calls it. */
static __attribute__((constructor(101))) void join_first_copy(void)
{
	struct copy *first = find_copy(NULL).copy;

	tutex_find_globals();
	tutex_this_copy.is_initialized = true;
	first->is_used_by_others |= first != &tutex_this_copy;
	if (first->is_initialized && first->is_used_by_others)
		keep_loaded(first);
}
