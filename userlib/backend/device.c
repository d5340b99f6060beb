// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The device backend: ioctls on one descriptor for the whole process.
 *
 * The program may close that descriptor: a daemon closes all of them, and its
 * next files reuse the numbers. Those files refuse our ioctls unharmed. The
 * module's tables do not belong to a descriptor, so we can just open a new one.
 */
#include <errno.h>
#include <fcntl.h>
#include <tutex/base.h>

#include "device.h"
#include "globals.h"
#include "linux.h"
#include "syscall.h"

/* Above the numbers that programs rely on, but within the kernel's first table of 64. */
#define FIRST_FD 56

int tutex_device_ioctl(int fd, unsigned int command, void *args)
{
	return (int)tutex_syscall(SYS_ioctl, fd, (long)command, (long)args, 0, 0, 0);
}

int tutex_device_open(void)
{
	return (int)tutex_syscall(SYS_openat, AT_FDCWD, (long)TUTEX_DEVICE_PATH,
				  O_RDONLY | O_CLOEXEC, 0, 0, 0);
}

static bool is_device(int fd)
{
	struct tutex_info info = { 0 };

	return !tutex_device_ioctl(fd, TUTEX_IOC_INFO, &info) &&
	       info.abi_version == TUTEX_ABI_VERSION;
}

int tutex_device_reconnect(uint64_t stale)
{
	int fd = tutex_device_open(), moved;

	if (fd < 0)
		return fd;
	if (!is_device(fd)) {
		tutex_close(fd);
		return -EPROTO;
	}

	moved = (int)tutex_syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, FIRST_FD, 0, 0, 0);
	if (moved >= 0) {
		tutex_close(fd);
		fd = moved;
	}
	if (!tutex_cas(&tutex_globals()->connection, &stale, tutex_next_connection(stale, fd),
		       __ATOMIC_RELAXED))
		tutex_close(fd);
	return 0;
}

int tutex_device_call(unsigned int command, void *args)
{
	for (bool retried = false;;) {
		uint64_t seen = tutex_peek(&tutex_globals()->connection);
		int ret = tutex_device_ioctl(tutex_connection_fd(seen), command, args);

		tutex_kernel_entry_count++;
		if (ret >= 0 || ret == -EAGAIN || ret == -ETIMEDOUT || ret == -EINTR)
			return ret; /* only the module gives these results */

		if (!is_device(tutex_connection_fd(seen))) {
			if (!tutex_device_recover(seen))
				return tutex_linux_call(command, args);
		} else if (ret == -EBADF || (ret == -ENOTTY && !retried)) {
			retried = true; /* another thread may have just opened the device there */
		} else {
			return ret;
		}
	}
}
