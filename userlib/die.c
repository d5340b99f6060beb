// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <tutex/base.h>
#include <unistd.h>

/* No stdio: the lock that failed may be the one inside malloc. */
void tutex_die(const char *cause)
{
	const struct iovec line[] = {
		{ "tutex: ", strlen("tutex: ") },
		{ (char *)cause, strlen(cause) },
		{ "\n", 1 },
	};
	ssize_t written = writev(STDERR_FILENO, line, 3);

	(void)written;
	abort();
}
