// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <tutex/base.h>
#include <unistd.h>

#include "syscall.h"

/*
 * No stdio: the lock that failed may be the one inside malloc. No writev() either,
 * where a thread with a cancellation pending would end, and the program run on.
 */
void tutex_die(const char *cause)
{
	const struct iovec line[] = {
		{ "tutex: ", strlen("tutex: ") },
		{ (char *)cause, strlen(cause) },
		{ "\n", 1 },
	};

	tutex_syscall(SYS_writev, STDERR_FILENO, (long)line, 3, 0, 0, 0);
	abort();
}
