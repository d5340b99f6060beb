/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options of `tutex run`. They are read on first use, which may precede every constructor. */
#ifndef PRELOAD_SETTINGS_H
#define PRELOAD_SETTINGS_H

#include <tutex/base.h>

#include "contract.h"

struct settings {
	bool loaded;
	enum rung rung;
	uint64_t *counters; /* NULL without --summary */
};

extern struct settings loaded_settings __attribute__((visibility("hidden")));

void settings_load(void);

static inline const struct settings *settings(void)
{
	if (tutex_unlikely(!__atomic_load_n(&loaded_settings.loaded, __ATOMIC_ACQUIRE)))
		settings_load();
	return &loaded_settings;
}

static inline void count(enum counter counter)
{
	if (settings()->counters)
		__atomic_fetch_add(&settings()->counters[counter], 1, __ATOMIC_RELAXED);
}

#endif /* PRELOAD_SETTINGS_H */
