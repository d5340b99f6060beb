// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "map.h"

static int compare_ids(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct map_id));
}

void *map_find(void **map, struct map_id id)
{
	void **found = tfind(&id, map, compare_ids);

	return found ? *found : NULL;
}

void *map_get(void **map, struct map_id id, size_t size)
{
	struct map_id *item = map_find(map, id);

	if (!item) {
		item = need_memory(calloc(1, size));
		*item = id;
		need_memory(tsearch(item, map, compare_ids));
	}
	return item;
}
