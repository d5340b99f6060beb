/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Interposing on glibc's functions, and calling the next definition of each. */
#ifndef PRELOAD_NEXT_H
#define PRELOAD_NEXT_H

#include <tutex/base.h>

/* Export a function. symbol-versions gives it every version and alias that it has in glibc. */
#define INTERPOSE __attribute__((visibility("default")))

struct next_function {
	const char *name;
	void *address;
};

void *next_look_up(struct next_function *function) __attribute__((cold));

/* False if another library, such as a sanitizer, defines one of the functions after us. */
bool next_is_glibc(void);

/* The definition that ours hides. The linker collects the entries in one section. */
#define NEXT(function)                                                                     \
	({                                                                                 \
		static struct next_function entry                                          \
			__attribute__((section("next_functions"),                          \
				       aligned(sizeof(void *)))) = { .name = #function };  \
		(typeof(&(function)))(tutex_peek(&entry.address) ?: next_look_up(&entry)); \
	})

#endif /* PRELOAD_NEXT_H */
