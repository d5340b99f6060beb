// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <error.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "record.h"

void *store_check(void *memory)
{
	if (memory)
		return memory;
	error(0, 0, "out of memory: try a smaller --max-events");
	exit(EXIT_RECORDER);
}

void *store_grow(void *items, size_t count, size_t *room, size_t item_size)
{
	if (count < *room)
		return items;
	*room = 2 * count + 1;
	return store_check(reallocarray(items, *room, item_size));
}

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
		item = store_check(calloc(1, size));
		*item = name;
		store_check(tsearch(item, map, compare_names));
	}
	return item;
}
