// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "channel.h"

void *channel_create(const char *variable, const char *name, size_t size)
{
	int created = memfd_create(name, MFD_CLOEXEC);
	char path[64];
	void *memory;
	int fd;

	if (created < 0)
		return NULL;

	/* The path leads through it, so it stays open: clear of any standard stream that is closed. */
	fd = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(created);
	if (fd < 0 || ftruncate(fd, (off_t)size))
		return NULL;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	return memory == MAP_FAILED || setenv(variable, path, 1) ? NULL : memory;
}
