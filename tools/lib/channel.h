/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A tool's end of a channel: see userlib/observe/channel.h. */
#ifndef TOOLS_LIB_CHANNEL_H
#define TOOLS_LIB_CHANNEL_H

#include <stddef.h>

/* @size zeroed bytes that our descendants can find, or NULL with errno set. */
void *channel_create(const char *variable, const char *name, size_t size);

#endif /* TOOLS_LIB_CHANNEL_H */
