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
#include "syscall.h"

/* Above the numbers that programs rely on, but within the kernel's first table of 64. */
#define FIRST_FD 56

#define NO_CONNECTION UINT32_MAX
#define OR_LINUX ", or set TUTEX_BACKEND=linux"

/* The descriptor. The high half counts reconnections, because a number can be used again. */
static uint64_t connection = NO_CONNECTION;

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

static const char *explain_open_error(int err)
{
	if (err == -ENOENT || err == -ENODEV || err == -ENXIO)
		return "cannot open /dev/tutex: the module is not loaded. Run under tutex vm" OR_LINUX;
	if (err == -EACCES || err == -EPERM)
		return "cannot open /dev/tutex: permission denied. Run \"chmod 666 /dev/tutex\" as root" OR_LINUX;
	if (err == -EMFILE || err == -ENFILE)
		return "cannot open /dev/tutex: too many open files. Raise \"ulimit -n\"" OR_LINUX;
	return "cannot open /dev/tutex. See dmesg" OR_LINUX;
}

/* Put a new descriptor in place of @stale, unless another thread does so first. */
static const char *reconnect(uint64_t stale)
{
	int fd = tutex_device_open(), moved;

	if (fd < 0)
		return explain_open_error(fd);
	if (!is_device(fd)) {
		tutex_close(fd);
		return "/dev/tutex does not speak this library's ABI version. Load the matching module" OR_LINUX;
	}

	moved = (int)tutex_syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, FIRST_FD, 0, 0, 0);
	if (moved >= 0) {
		tutex_close(fd);
		fd = moved;
	}
	if (!tutex_cas(&connection, &stale, ((stale >> 32) + 1) << 32 | fd, __ATOMIC_RELAXED))
		tutex_close(fd);
	return NULL;
}

const char *tutex_device_connect(void)
{
	return reconnect(NO_CONNECTION);
}

int tutex_device_call(unsigned int command, void *args)
{
	for (bool retried = false;;) {
		uint64_t seen = tutex_peek(&connection);
		int ret = tutex_device_ioctl((int)seen, command, args);

		tutex_kernel_entry_count++;
		if (ret >= 0 || ret == -EAGAIN || ret == -ETIMEDOUT || ret == -EINTR)
			return ret; /* only the module gives these results */

		if (!is_device((int)seen)) {
			const char *problem = reconnect(seen);

			if (problem)
				tutex_die(problem);
		} else if (ret == -EBADF || (ret == -ENOTTY && !retried)) {
			retried = true; /* another thread may have just opened the device there */
		} else {
			return ret;
		}
	}
}
