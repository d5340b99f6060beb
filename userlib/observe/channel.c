// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "channel.h"

/* The tool may be gone, and its process id reused. */
static bool leads_to_memfd(const char *path, const char *name)
{
	char expected[128], target[sizeof(expected)] = "";

	snprintf(expected, sizeof(expected), "/memfd:%s (deleted)", name);
	return readlink(path, target, sizeof(target) - 1) > 0 && !strcmp(target, expected);
}

void *tutex_channel_map(const char *variable, const char *name, size_t *size)
{
	const char *path = secure_getenv(variable);
	int fd = path && leads_to_memfd(path, name) ? open(path, O_RDWR | O_CLOEXEC) : -1;
	void *memory;

	if (fd < 0)
		return NULL;

	*size = lseek(fd, 0, SEEK_END);
	memory = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (memory == MAP_FAILED)
		return NULL;

	/* A core dump would fill in every page that was never used. */
	madvise(memory, *size, MADV_DONTDUMP);
	return memory;
}
