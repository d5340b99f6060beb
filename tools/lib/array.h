/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A growing array. It starts zeroed. Running out of memory is fatal. */
#ifndef TOOLS_LIB_ARRAY_H
#define TOOLS_LIB_ARRAY_H

#include <stdlib.h>

#include "command.h"

#define ARRAY(type)               \
	struct {                  \
		typeof(type) *at; \
		size_t count;     \
		size_t room;      \
	}

#define ARRAY_PUSH(array, ...)                                                                     \
	do {                                                                                       \
		typeof(array) grown = (array);                                                     \
                                                                                                   \
		grown->at = array_grow(grown->at, grown->count, &grown->room, sizeof(*grown->at)); \
		grown->at[grown->count++] = (__VA_ARGS__);                                         \
	} while (0)

/* @item is a copy of each item in turn. The array must not grow meanwhile. */
#define for_each(item, array)                                      \
	for (typeof((array).at[0])(item), *item##_at = (array).at; \
	     item##_at < (array).at + (array).count && ((item) = *item##_at, true); item##_at++)

static inline void *array_grow(void *items, size_t count, size_t *room, size_t item_size)
{
	if (count < *room)
		return items;
	*room = 2 * count + 1;
	return need_memory(reallocarray(items, *room, item_size));
}

#endif /* TOOLS_LIB_ARRAY_H */
