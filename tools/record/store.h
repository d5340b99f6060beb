/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Memory for things that last until the command ends. Running out of it is fatal. */
#ifndef RECORD_STORE_H
#define RECORD_STORE_H

#include <stddef.h>
#include <stdint.h>

#include "../lib/array.h"

/* A map is a pointer that starts as NULL. Whatever it holds begins with its name. */
struct name {
	uint64_t space, offset, variant;
};

/* What @map has under @name, or NULL. */
void *store_find(void **map, struct name name);

/* The same, but if there is nothing, add @size bytes that are zero beyond the name. */
void *store_get(void **map, struct name name, size_t size);

#endif /* RECORD_STORE_H */
