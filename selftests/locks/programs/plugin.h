/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef SELFTESTS_LOCKS_PLUGIN_H
#define SELFTESTS_LOCKS_PLUGIN_H

#include <tutex.h>
#include <tutex/fiber.h>

/* Calls into one plugin's copy of the library. Each takes a tutex_sema_t. */
struct plugin {
	long (*acquire)(void *sema);
	long (*release)(void *sema);
	long (*acquire_in_fiber)(void *sema); /* it must park, or this never returns */
};

#endif /* SELFTESTS_LOCKS_PLUGIN_H */
