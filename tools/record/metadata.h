/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RECORD_METADATA_H
#define RECORD_METADATA_H

#include <jansson.h>

#include "cast.h"

/* All of metadata.tutex. */
json_t *metadata_of(const struct run *run);

#endif /* RECORD_METADATA_H */
