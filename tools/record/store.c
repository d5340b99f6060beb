// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/command.h"
#include "store.h"

static int compare_names(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct name));
}

void *store_find(void **map, struct name name)
{
	void **found = tfind(&name, map, compare_names);

	return found ? *found : NULL;
}

void *store_get(void **map, struct name name, size_t size)
{
	struct name *item = store_find(map, name);

	if (!item) {
		item = need_memory(calloc(1, size));
		*item = name;
		need_memory(tsearch(item, map, compare_names));
	}
	return item;
}
