// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * When the device cannot be opened. A daemon may close our descriptor, and then
 * change its root or use up its descriptors. The process then moves to the linux
 * backend for good, together with the threads that sleep in the module.
 */
#include <errno.h>
#include <unistd.h>

#include "device.h"
#include "globals.h"

#define OR_LINUX ", or set TUTEX_BACKEND=linux"

const char *tutex_device_explain(int err)
{
	if (err == -ENOENT || err == -ENODEV || err == -ENXIO)
		return "cannot open /dev/tutex: the module is not loaded, or a chroot hides it. Run under tutex vm" OR_LINUX;
	if (err == -EACCES || err == -EPERM)
		return "cannot open /dev/tutex: permission denied. Run \"chmod 666 /dev/tutex\" as root" OR_LINUX;
	if (err == -EMFILE || err == -ENFILE)
		return "cannot open /dev/tutex: too many open files. Raise \"ulimit -n\"" OR_LINUX;
	if (err == -EPROTO)
		return "/dev/tutex does not speak this library's ABI version. Load the matching module" OR_LINUX;
	return "cannot open /dev/tutex. See dmesg" OR_LINUX;
}

static bool has_given_up(void)
{
	return __atomic_load_n(&tutex_globals()->connection, __ATOMIC_SEQ_CST) == TUTEX_GAVE_UP;
}

static void __attribute__((noreturn)) die_without_device(void)
{
	tutex_die(
		"the program closed libtutex's descriptor, and /dev/tutex cannot be opened again. Shared words and watches need it: keep it open" OR_LINUX);
}

void tutex_check_device_not_lost(void)
{
	if (has_given_up())
		die_without_device();
}

/*
 * We cannot wake those threads, but a signal makes them repeat their ioctl. That
 * fails, and they come here. glibc signals every thread to change an id, even to itself.
 */
static void interrupt_sleepers(void)
{
	int saved_errno = errno;

	if (setresgid(-1, -1, -1))
		die_without_device();
	errno = saved_errno;
}

bool tutex_device_recover(uint64_t stale)
{
	struct tutex_globals *globals = tutex_globals();

	if (!has_given_up()) {
		if (tutex_device_reconnect(stale))
			tutex_cas(&globals->connection, &stale, TUTEX_GAVE_UP, __ATOMIC_SEQ_CST);
		if (!has_given_up())
			return true;
		if (tutex_peek(&globals->has_watches))
			die_without_device();
		interrupt_sleepers();
	}
	__atomic_store_n(&globals->backend, TUTEX_BACKEND_LINUX, __ATOMIC_SEQ_CST);
	return false;
}
