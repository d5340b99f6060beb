/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Standing in for glibc's functions, and reaching the real ones. */
#ifndef PRELOAD_GLIBC_H
#define PRELOAD_GLIBC_H

#include <tutex/base.h>

#include "tally.h"

/* The definition has no symbol version, so it stands in for every version of the name. */
#define INTERPOSE __attribute__((visibility("default")))

/* Old programs call some functions by a second name, which starts with two underscores. */
#define INTERPOSE_OLD_NAME(name) \
	__asm__(".globl __" #name "\n.type __" #name ", %function\n.set __" #name ", " #name)

struct glibc_function {
	const char *name;
	void *address;
};

void *glibc_look_up(struct glibc_function *function);

/* The function that ours hides. The linker gathers these, and start-up looks them all up. */
#define GLIBC(function)                                                                     \
	({                                                                                  \
		static struct glibc_function entry                                          \
			__attribute__((section("glibc_functions"),                          \
				       aligned(sizeof(void *)))) = { .name = #function };   \
		(typeof(&(function)))(tutex_peek(&entry.address) ?: glibc_look_up(&entry)); \
	})

/* The same, for a call on an object that belongs to glibc. */
#define LEAVE_TO_GLIBC(function) (tally_glibc_call(), GLIBC(function))

#endif /* PRELOAD_GLIBC_H */
