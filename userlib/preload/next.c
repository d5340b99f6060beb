// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>

#include "next.h"

/* Before 2.34, glibc's own libraries called each other by these names. */
#if !__GLIBC_PREREQ(2, 35)
#error "the preload libraries need glibc 2.35 or later"
#endif

extern struct next_function first_function[] __asm__("__start_next_functions");
extern struct next_function end_of_functions[] __asm__("__stop_next_functions");

/* Before glibc 2.36, dlsym() may return the obsolete version of a condition variable's function. */
static void *newest_version(const char *name, void *address)
{
#if defined(__x86_64__) || defined(__i386__)
	const char *obsolete = sizeof(long) == 8 ? "GLIBC_2.2.5" : "GLIBC_2.0";

	if (strstr(name, "pthread_cond_") && !strstr(name, "clock") &&
	    address == dlvsym(RTLD_NEXT, name, obsolete))
		return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#endif
	return address;
}

/* A lookup that succeeds allocates nothing, so this may run inside malloc(). */
void *next_look_up(struct next_function *function)
{
	void *address = newest_version(function->name, dlsym(RTLD_NEXT, function->name));

	if (!address)
		abort(); /* the dynamic linker accepts no glibc that lacks the function */
	__atomic_store_n(&function->address, address, __ATOMIC_RELAXED);
	return address;
}

/* Look them all up now, because a signal handler must not enter the dynamic linker. */
static __attribute__((constructor(101))) void look_up_all(void)
{
	for (struct next_function *each = first_function; each < end_of_functions; each++)
		next_look_up(each);
}

static const void *file_of(void *address)
{
	struct dl_find_object object;

	return _dl_find_object(address, &object) ? NULL : object.dlfo_link_map;
}

bool next_is_glibc(void)
{
	const void *glibc = file_of(NEXT(gnu_get_libc_version));

	for (struct next_function *each = first_function; each < end_of_functions; each++) {
		if (file_of(each->address) != glibc)
			return false;
	}
	return true;
}
