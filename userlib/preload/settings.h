/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options of `tutex run`. They are read on first use, which may precede every constructor. */
#ifndef PRELOAD_SETTINGS_H
#define PRELOAD_SETTINGS_H

#include <tutex/base.h>

#include "contract.h"

struct settings {
	bool loaded;
	bool own_files;
	enum rung rung;
	struct tally *tally; /* NULL without --summary */
};

extern struct settings loaded_settings __attribute__((visibility("hidden")));

void settings_load(void);

static inline const struct settings *settings(void)
{
	if (tutex_unlikely(!__atomic_load_n(&loaded_settings.loaded, __ATOMIC_ACQUIRE)))
		settings_load();
	return &loaded_settings;
}

#endif /* PRELOAD_SETTINGS_H */
