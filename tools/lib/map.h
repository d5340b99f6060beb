/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Maps whose items last until the command ends. Running out of memory is fatal. */
#ifndef TOOLS_LIB_MAP_H
#define TOOLS_LIB_MAP_H

#include <stddef.h>
#include <stdint.h>

/* A map is a pointer that starts as NULL. Whatever it holds begins with its id. */
struct map_id {
	uint64_t space, offset, variant;
};

/* What @map has under @id, or NULL. */
void *map_find(void **map, struct map_id id);

/* The same, but if there is nothing, add @size bytes that are zero beyond the id. */
void *map_get(void **map, struct map_id id, size_t size);

#endif /* TOOLS_LIB_MAP_H */
