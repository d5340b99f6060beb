/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A channel is memory that a tool shares with all the processes under it: a
 * memfd, whose path in /proc is in an environment variable. So it survives
 * exec(), the closing of every descriptor, and any crash. tools/channel.h is
 * the other end.
 */
#ifndef TUTEX_CHANNEL_H
#define TUTEX_CHANNEL_H

#include <stddef.h>

/* Map all of the memfd @name that @variable leads to, and set *@size. NULL if there is none. */
void *tutex_channel_map(const char *variable, const char *name, size_t *size);

#endif /* TUTEX_CHANNEL_H */
