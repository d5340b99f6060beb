// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "channel.h"
#include "command.h"

void *channel_create(const char *variable, const char *name, size_t size)
{
	/* It stays open, because other processes open it through /proc. */
	int fd = command_keep_clear_of_streams(memfd_create(name, MFD_CLOEXEC));
	char path[64];
	void *memory;

	if (fd < 0 || ftruncate(fd, (off_t)size))
		return NULL;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	return memory == MAP_FAILED || setenv(variable, path, 1) ? NULL : memory;
}
