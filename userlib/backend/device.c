// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The device backend: ioctls on one descriptor for the whole process.
 *
 * That descriptor is ours only by courtesy. A daemon closes every one that it
 * has, and its next files reuse the numbers. Those files refuse our ioctls
 * unharmed, and since the module's tables do not belong to a descriptor, a new
 * one carries on where the old left off.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "backend.h"
#include "syscall.h"

/* Clear of the numbers that programs count on, yet inside the kernel's first table of 64. */
#define FIRST_FD 56

/* Not the C library's mmap(): an allocator may have hooked that, and be waiting for this wake. */
#ifdef SYS_mmap2
#define MMAP_SYSCALL SYS_mmap2
#else
#define MMAP_SYSCALL SYS_mmap
#endif

/* The descriptor, below a count of reconnections: the same number can come round again. */
static uint64_t connection = (uint32_t)-1;

static int fd_of(uint64_t seen)
{
	return (int)(uint32_t)seen;
}

int tutex_device_ioctl(int fd, unsigned int command, void *args)
{
	return (int)tutex_syscall(SYS_ioctl, fd, (long)command, (long)args, 0, 0, 0);
}

static void close_fd(int fd)
{
	tutex_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
}

/* 0 if @fd is the device and speaks our version. */
static int identify(int fd)
{
	struct tutex_info info = { 0 };
	int err = tutex_device_ioctl(fd, TUTEX_IOC_INFO, &info);

	return err || info.abi_version != TUTEX_ABI_VERSION ? -EPROTO : 0;
}

int tutex_device_open(void)
{
	return (int)tutex_syscall(SYS_openat, AT_FDCWD, (long)TUTEX_DEVICE_PATH,
				  O_RDONLY | O_CLOEXEC, 0, 0, 0);
}

/* NULL if they cannot be had. With a descriptor of its own, to be sure of what it maps. */
const struct tutex_hints *tutex_device_map_hints(void)
{
	int fd = tutex_device_open();
	long address;

	if (fd < 0)
		return NULL;

	address = tutex_syscall(MMAP_SYSCALL, 0, sizeof(struct tutex_hints), PROT_READ, MAP_SHARED,
				fd, 0);
	close_fd(fd);
	return (unsigned long)address > -4096UL ? NULL : (const struct tutex_hints *)address;
}

static int move_out_of_the_way(int fd)
{
	int moved = (int)tutex_syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, FIRST_FD, 0, 0, 0);

	if (moved < 0)
		return fd;
	close_fd(fd);
	return moved;
}

static const char *explain(int err)
{
	switch (-err) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return "cannot open /dev/tutex: the module is not loaded. Run under tutex vm, or set TUTEX_BACKEND=linux";
	case EACCES:
	case EPERM:
		return "cannot open /dev/tutex: permission denied. Run \"chmod 666 /dev/tutex\" as root, or set TUTEX_BACKEND=linux";
	case EMFILE:
	case ENFILE:
		return "cannot open /dev/tutex: too many open files. Raise \"ulimit -n\", or set TUTEX_BACKEND=linux";
	case EPROTO:
		return "/dev/tutex does not speak this library's ABI version. Load the matching module, or set TUTEX_BACKEND=linux";
	default:
		return "cannot open /dev/tutex. See dmesg, or set TUTEX_BACKEND=linux";
	}
}

/* Put a new descriptor in place of @stale, unless another thread does so first. */
static const char *reconnect(uint64_t stale)
{
	int fd = tutex_device_open();
	int err = fd < 0 ? fd : identify(fd);

	if (err) {
		if (fd >= 0)
			close_fd(fd);
		return explain(err);
	}

	fd = move_out_of_the_way(fd);
	if (!tutex_cas(&connection, &stale, ((stale >> 32) + 1) << 32 | fd, __ATOMIC_RELAXED))
		close_fd(fd);
	return NULL;
}

const char *tutex_device_connect(void)
{
	return reconnect((uint32_t)-1);
}

/* Could only the module have answered @ret? */
static bool is_routine(int ret)
{
	return ret >= 0 || ret == -EAGAIN || ret == -ETIMEDOUT || ret == -EINTR;
}

int tutex_device_call(unsigned int command, void *args)
{
	for (bool doubt = true;;) {
		uint64_t seen = tutex_peek(&connection);
		int ret = tutex_device_ioctl(fd_of(seen), command, args);

		tutex_count_kernel_entry();
		if (tutex_likely(is_routine(ret)))
			return ret;

		if (identify(fd_of(seen))) {
			const char *problem = reconnect(seen);

			if (problem)
				tutex_die(problem);
			continue;
		}

		/* The number is the device's, but another thread may have only just made it so. */
		if (ret != -EBADF && (ret != -ENOTTY || !doubt))
			return ret;
		doubt = false;
	}
}
