// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "takeover.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool takeover_load(const char *parameters)
{
	int fd = open("/dev/tutex-takeover.ko", O_RDONLY);
	bool loaded = fd >= 0 && !syscall(SYS_finit_module, fd, parameters, 0);

	must(loaded || errno == EOPNOTSUPP);
	close(fd);
	return loaded;
}

void takeover_switch(bool on)
{
	write_file("/sys/module/tutex_takeover/parameters/enabled", on ? "Y" : "N");
}

int takeover_try_unload(void)
{
	return syscall(SYS_delete_module, "tutex_takeover", O_NONBLOCK) ? -errno : 0;
}

void takeover_unload(void)
{
	takeover_switch(false);
	must(eventually(takeover_try_unload() == 0));
}

long raw_futex(const void *word, int op, uint32_t value, uintptr_t fourth, const void *other,
	       uint32_t last)
{
	long result = syscall(SYS_futex, word, op, value, fourth, other, last);

	return result < 0 ? -errno : result;
}
